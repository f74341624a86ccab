"""The built-in reader: a multilingual encoder with one adapter that extracts claims and one that compares them."""

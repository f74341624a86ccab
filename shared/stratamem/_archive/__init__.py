"""A whole space as one file of JSON Lines, and adding one space to another."""

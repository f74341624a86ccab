"""Scores the reader through the public API. Run `python -m benchmarks.reader`."""

"""Trains the reader's adapters. Run `python -m training`."""

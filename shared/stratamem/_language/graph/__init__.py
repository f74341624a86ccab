"""Finds the names, relatives and values in a fact. `_language/entities.py` puts them together."""

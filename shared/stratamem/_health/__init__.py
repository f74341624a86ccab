"""Compares SQL with what is derived from it, and mends the differences while the store goes on serving."""

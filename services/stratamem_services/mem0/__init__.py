"""Mem0's hosted API, as its own client speaks it."""

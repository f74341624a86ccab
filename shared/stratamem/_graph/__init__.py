"""Reads the entities that facts name, and walks the relations between them."""

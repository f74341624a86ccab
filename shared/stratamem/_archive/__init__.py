"""A whole space as one file of JSON Lines: its format, and writing, reading and checking it."""

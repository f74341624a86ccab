"""Makes the stored-data fixtures of the current schema, through the public API alone."""

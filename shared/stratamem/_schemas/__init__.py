"""What callers send and get back. The library, the HTTP routes and the client all use these same types."""

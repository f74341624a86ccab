"""Speed, round trips, bytes and CPU time in a cluster of its own."""

"""What an agent loop uses around its model calls. It goes through `Memory` alone."""

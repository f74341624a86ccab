"""L2: clusters facts into scenes, and titles them."""

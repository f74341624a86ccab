"""Groups what was read into sessions and notes, and stores them through the public API."""

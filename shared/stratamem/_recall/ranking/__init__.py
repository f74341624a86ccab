"""Ranks the memories of one space for a query: pure functions over a `SpaceView`."""

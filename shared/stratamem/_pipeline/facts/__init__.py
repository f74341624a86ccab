"""L1: extracts claims from turns, and reconciles them into facts."""

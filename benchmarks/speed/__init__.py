"""Speed and memory, as ratios to a baseline and to Mem0 in the same run."""

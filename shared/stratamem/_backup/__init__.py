"""Backs a data folder up, restores it, and replays on a restored store what has been forgotten since."""

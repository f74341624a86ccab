"""The answer benchmark: a model answers from Stratamem's context and from the full history. Start at `run.py`."""

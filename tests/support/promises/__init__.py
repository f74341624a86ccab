"""The state machine of `tests/integration/test_promises.py`: a model, the real store, and their comparison."""

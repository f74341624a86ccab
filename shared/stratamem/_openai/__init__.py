"""Calls to servers that speak the OpenAI protocol, for embeddings and for an LLM alike."""

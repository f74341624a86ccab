"""What an LLM is asked, and how far its answers are believed. Nothing here touches the store."""

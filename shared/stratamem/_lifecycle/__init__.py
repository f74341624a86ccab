"""What happens to a memory after it is stored: edits, forgetting and retention."""

"""L0: filters the messages of a request, drops those already stored, and stores the rest as turns."""

"""L3: chooses the lines of the persona."""

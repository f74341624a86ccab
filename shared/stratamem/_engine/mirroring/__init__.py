"""Keeps a Markdown mirror of each space of an open data folder, in `files.folder`."""

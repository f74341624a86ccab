"""A space as a folder of Markdown files, and the edits that come back from it."""

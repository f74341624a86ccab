"""Opens files, folders and zips, and turns their bytes into text and JSON values."""

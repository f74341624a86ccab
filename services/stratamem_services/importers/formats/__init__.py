"""One module for each format that can be imported. `registry` tells which one a file is."""

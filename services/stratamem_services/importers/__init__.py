"""Reads conversations and other products' memories from files. All of a file is checked before any of it is stored."""

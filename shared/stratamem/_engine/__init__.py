"""Puts the parts together, and checks what each caller may do."""

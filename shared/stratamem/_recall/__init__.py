"""The way out: `recall` gathers candidates, `selection` orders them, and `packer` fits them to the budget."""

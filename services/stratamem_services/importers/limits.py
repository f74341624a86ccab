"""How much one import may hold. docs/import.md states these."""

MAX_BYTES = 8 * 2**30
MAX_FILES = 200_000
MAX_ENTRIES = 2_000_000
MAX_VALUE_CHARS = 100_000_000
MAX_LINE_CHARS = 4_000_000
# Conversations pack to about a tenth. A small file may pack better, and does no harm.
MAX_PACKING = 100
ANY_PACKING_BYTES = 32 * 2**20

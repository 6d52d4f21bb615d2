"""What the readers refuse, so that a damaged file cannot exhaust the memory."""

LINE_BYTES = 32 << 20
ATTRIBUTES = 1_000_000
NESTING = 8
# Texts and bags are stored in full even in a sparse table, so a short row can stand for many.
OMITTED_TEXTS = 20_000_000

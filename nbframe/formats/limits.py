"""The readers' limits, so that a damaged file cannot exhaust the memory."""

LINE_BYTES = 16 << 20
# Once a line is split, each of its parts takes many times its length.
LINE_SEPARATORS = 3_000_000
ATTRIBUTES = 1_000_000
NESTING = 8
JSON_NESTING = 32
# Texts and bags are stored in full even in a sparse table, so a short row can expand to many.
OMITTED_TEXTS = 20_000_000

TOO_LONG = (
    f"is longer than the limit of {LINE_BYTES >> 20} MB or {LINE_SEPARATORS:,} separators, "
    "spaces and quotes"
)
_SEPARATORS = bytes(range(33)) + b",;|{}'\""


def is_too_long(line: bytes) -> bool:
    """Tell whether a line is past a limit. A line shorter than `LINE_SEPARATORS` never is."""
    separators = len(line) - len(line.translate(None, _SEPARATORS))
    return len(line) > LINE_BYTES or separators > LINE_SEPARATORS

"""JSON Lines: one JSON object on each line."""

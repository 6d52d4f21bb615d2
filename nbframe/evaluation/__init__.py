"""Measuring a model: on a test table, by cross-validation, or test-then-train."""

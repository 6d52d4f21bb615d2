"""The parts of `check_estimator`: made-up rows, the rules, and integration."""

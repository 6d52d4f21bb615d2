"""`check_estimator`: trying an estimator against the contract."""

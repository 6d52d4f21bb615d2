"""The estimator contract, the catalogue of built-ins, and the tables that hold them."""

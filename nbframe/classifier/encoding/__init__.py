"""From names, labels and Python values to the arrays that tables take, with validation."""

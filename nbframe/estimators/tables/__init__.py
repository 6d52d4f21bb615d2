"""Internal: how the classifier reaches the cells of many attributes and classes at once."""

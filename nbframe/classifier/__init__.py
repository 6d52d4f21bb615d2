"""The classifier: its matrix of estimators, how data meets it, and its model file."""

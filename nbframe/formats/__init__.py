"""ARFF and CSV files."""

"""What a model can do beyond learning and scoring a row. Each file can be read alone."""

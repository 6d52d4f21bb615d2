"""The ways to learn beyond one plain row: many rows at once, forgetting, and predicting first."""

"""Results as plain chart data, with their wording."""

"""Both papers' results, worked out afresh and set beside what the papers claim."""

"""The charts of the Recall workspace."""

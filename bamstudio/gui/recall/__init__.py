"""The widgets of the Recall workspace, which stores patterns and recalls them from a cue."""

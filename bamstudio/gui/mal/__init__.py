"""The widgets of the MAL workspace, in which letters are recognised."""

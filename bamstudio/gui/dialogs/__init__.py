"""The dialogs for importing, exporting and help."""

"""The widgets of the Experiments workspace, which runs studies."""

"""Energy surfaces: one layer's energy while any other is held fixed, as update rules use it."""

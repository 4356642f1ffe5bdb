"""Chart data as matplotlib figures, animations and CSV."""

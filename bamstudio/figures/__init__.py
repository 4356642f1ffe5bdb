"""Results as charts, matplotlib figures and animations."""

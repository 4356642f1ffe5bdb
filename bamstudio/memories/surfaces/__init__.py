"""Energy surfaces: the energy of one layer while all else is held still. Dynamics move on them."""

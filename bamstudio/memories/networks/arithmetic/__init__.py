"""How each built-in network writes out the sums of one step."""

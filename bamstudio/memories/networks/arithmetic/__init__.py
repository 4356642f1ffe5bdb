"""Writes out one step of each built-in network as equations with their numbers filled in."""

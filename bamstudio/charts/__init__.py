"""Descriptions of charts and their captions, independent of any drawing library."""

"""Pattern sets, noise and masks, letter variations, and one reader for each file format."""

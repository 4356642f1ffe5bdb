"""The project, which holds the state of every workspace, and its .bam file format."""

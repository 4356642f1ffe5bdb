"""Reproduces the results of the kernel BAM and MAL papers, and compares them with their claims."""

"""Runs the methods on a claim, in worker processes, under a hard time limit."""

"""Checks and times tenon against the runtimes that its model formats come from."""

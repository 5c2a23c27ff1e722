"""Checks and times training against PyTorch."""

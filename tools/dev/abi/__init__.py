"""Compares the C ABI with that of each release."""

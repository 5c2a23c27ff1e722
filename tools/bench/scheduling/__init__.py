"""Benchmarks that compare tenon with itself."""

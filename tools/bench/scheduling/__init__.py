"""Benchmarks of tenon's schedulers, executors and memory planner."""

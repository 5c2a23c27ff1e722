"""Runs clang-tidy on all cores, skipping translation units already known to be clean."""

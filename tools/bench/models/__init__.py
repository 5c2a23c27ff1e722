"""Scripts that train and export the models used by the examples and the benchmark."""

"""Checks and times language models, beside ONNX Runtime GenAI and llama.cpp."""

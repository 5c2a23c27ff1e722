"""Benchmarks tenon's inference against its peers: ONNX Runtime, LiteRT and OpenVINO."""

"""The benchmark of inference: tenon beside ONNX Runtime, LiteRT and OpenVINO."""

"""ONNX Runtime GenAI, with the settings that its builder wrote."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime_genai
from numpy.typing import NDArray


class GenAi:
    def __init__(self, folder: Path, threads: int, capacity: int) -> None:
        config = onnxruntime_genai.Config(str(folder))
        session = {"session_options": {"intra_op_num_threads": threads}}
        config.overlay(json.dumps({"model": {"decoder": session}}))
        self.model = onnxruntime_genai.Model(config)
        self.tokenizer = onnxruntime_genai.Tokenizer(self.model)  # The others load theirs too.
        options = onnxruntime_genai.GeneratorParams(self.model)
        # The minimum length keeps it from stopping early.
        options.set_search_options(max_length=capacity, min_length=capacity, do_sample=False)
        self.generator = onnxruntime_genai.Generator(self.model, options)

    def prefill(self, ids: Sequence[int]) -> None:
        self.generator.append_tokens(np.array(ids, np.int32))
        self.generator.generate_next_token()

    def decode(self) -> None:
        self.generator.generate_next_token()

    def logits(self, ids: Sequence[int]) -> NDArray[np.float32]:
        """The logits after each token."""
        self.generator.append_tokens(np.array(ids, np.int32))
        return np.array(self.generator.get_output("logits")[0])

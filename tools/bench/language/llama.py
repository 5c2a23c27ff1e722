"""llama.cpp through its C API, so that no Python class of its binding is timed or counted."""

import ctypes
from collections.abc import Sequence
from pathlib import Path

import llama_cpp
import numpy as np
from numpy.typing import NDArray

BATCH = 512
SILENCE = llama_cpp.llama_log_callback(lambda *_: None)
llama_cpp.llama_log_set(SILENCE, None)
llama_cpp.llama_backend_init()


def quantize(source: Path, target: Path, file_type: str, *, pure: bool = False) -> None:
    """Unless `pure`, llama.cpp gives some tensors a finer type, as in published files."""
    options = llama_cpp.llama_model_quantize_default_params()
    share = "ALL" if file_type == "F32" else "MOSTLY"
    options.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_{share}_{file_type}")
    options.allow_requantize = True
    options.pure = pure
    if llama_cpp.llama_model_quantize(bytes(source), bytes(target), ctypes.byref(options)) != 0:
        raise RuntimeError(f"llama.cpp cannot quantise {source} to {file_type}")


class Llama:
    def __init__(self, path: Path, threads: int, capacity: int, *, flash: bool = False) -> None:
        defaults = llama_cpp.llama_model_default_params()
        self.model = llama_cpp.llama_model_load_from_file(bytes(path), defaults)
        if not self.model:
            raise RuntimeError(f"llama.cpp cannot load {path}")
        options = llama_cpp.llama_context_default_params()
        options.n_ctx = capacity
        options.n_batch = options.n_ubatch = BATCH
        options.n_threads = options.n_threads_batch = threads
        options.flash_attn_type = int(flash)
        self.context = llama_cpp.llama_init_from_model(self.model, options)
        self.vocabulary = llama_cpp.llama_vocab_n_tokens(
            llama_cpp.llama_model_get_vocab(self.model)
        )
        self.token = 0

    def close(self) -> None:
        llama_cpp.llama_free(self.context)
        llama_cpp.llama_model_free(self.model)

    def prefill(self, ids: Sequence[int]) -> None:
        for start in range(0, len(ids), BATCH):
            self._run(ids[start : start + BATCH])
        self.token = int(self._row(-1).argmax())

    def decode(self) -> None:
        self.prefill([self.token])

    def logits(self, ids: Sequence[int]) -> NDArray[np.float32]:
        """The logits after each token."""
        rows = []
        for start in range(0, len(ids), BATCH):
            batch = ids[start : start + BATCH]
            self._run(batch, every_row=True)
            rows += [self._row(index).copy() for index in range(len(batch))]
        return np.stack(rows)

    def _run(self, ids: Sequence[int], *, every_row: bool = False) -> None:
        tokens = (llama_cpp.llama_token * len(ids))(*ids)
        batch = llama_cpp.llama_batch_get_one(tokens, len(ids))
        if every_row:
            batch.logits = (ctypes.c_int8 * len(ids))(*[1] * len(ids))
        if llama_cpp.llama_decode(self.context, batch) != 0:
            raise RuntimeError("llama.cpp failed to decode")

    def _row(self, index: int) -> NDArray[np.float32]:
        row = llama_cpp.llama_get_logits_ith(self.context, index)
        return np.ctypeslib.as_array(row, (self.vocabulary,))

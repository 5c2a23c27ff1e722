"""Writes tiny random GGUF language models, and computes their logits with NumPy."""

import struct
from dataclasses import dataclass

import ml_dtypes
import numpy as np

# Each type's number, and the values and bytes of its blocks.
TYPES = {
    "F32": (0, 1, 4),
    "F16": (1, 1, 2),
    "BF16": (30, 1, 2),
    "Q4_0": (2, 32, 18),
    "Q4_1": (3, 32, 20),
    "Q5_0": (6, 32, 22),
    "Q5_1": (7, 32, 24),
    "Q8_0": (8, 32, 34),
    "Q4_K": (12, 256, 144),
    "Q5_K": (13, 256, 176),
    "Q6_K": (14, 256, 210),
}
FLOATS = {"F32": np.float32, "F16": np.float16, "BF16": ml_dtypes.bfloat16}
# The dtypes of keys, in the order of their numbers. 8 is a string and 9 an array.
KEY_TYPES = ["u1", "i1", "<u2", "<i2", "<u4", "<i4", "<f4", "?", None, None, "<u8", "<i8", "<f8"]


@dataclass
class Tensor:
    type: int
    shape: tuple
    data: bytes
    values: np.ndarray = None


def bit_fields(codes, bits, run):
    """Packs each row: a byte holds codes that are `run` apart, the first in its lowest bits."""
    groups = codes.reshape(len(codes), -1, 8 // bits, run)
    shifts = np.arange(0, 8, bits).reshape(-1, 1)
    return (groups << shifts).sum(axis=2).reshape(len(codes), -1).astype(np.uint8)


def random_blocks(name, count, spread, random):
    """Returns the fields of `count` blocks, and their values, which are within about `spread`."""
    size, bits = TYPES[name][1], int(name[1])
    middle = 1 << (bits - 1)
    codes = random.integers(0, 2 * middle, (count, size))
    step = spread / middle / (40 if size == 256 else 1)
    d = (step * random.uniform(0.5, 1.5, (count, 1))).astype(np.float16)
    m = (d * middle * random.uniform(0.8, 1.2, (count, 1))).astype(np.float16)
    scale, least = d.astype(np.float64), m.astype(np.float64)
    if name == "Q8_0":
        return [d, (codes - middle).astype(np.int8)], scale * (codes - middle)
    if name == "Q6_K":
        scales = random.integers(-64, 64, (count, 16), dtype=np.int8)
        fields = [bit_fields(codes % 16, 4, 64), bit_fields(codes // 16, 2, 32), scales, d]
        return fields, scale * scales.repeat(16, axis=1) * (codes - middle)
    if size == 32:
        packed = [bit_fields(codes // 16, 1, 1)] * (bits == 5) + [bit_fields(codes % 16, 4, 16)]
        if name.endswith("0"):
            return [d, *packed], scale * (codes - middle)
        return [d, -m, *packed], scale * codes - least
    a = random.integers(8, 60, (count, 8))
    b = a + random.integers(-4, 4, (count, 8))
    six_bits = [x[:, :4] + x[:, 4:] // 16 * 64 for x in (a, b)] + [
        a[:, 4:] % 16 + b[:, 4:] % 16 * 16
    ]
    packed = [bit_fields(codes // 16, 1, 32)] * (bits == 5) + [bit_fields(codes % 16, 4, 32)]
    values = scale * a.repeat(32, axis=1) * codes - least * b.repeat(32, axis=1)
    return [d, m, np.hstack(six_bits).astype(np.uint8), *packed], values


def random_tensor(name, shape, spread, random, mean=0):
    number, size, _ = TYPES[name]
    if name in FLOATS:
        stored = random.uniform(mean - spread, mean + spread, shape).astype(FLOATS[name])
        return Tensor(number, shape, stored.tobytes(), stored.astype(np.float64))
    fields, values = random_blocks(name, np.prod(shape) // size, spread, random)
    data = np.hstack([field.view(np.uint8) for field in fields]).tobytes()
    return Tensor(number, shape, data, values.reshape(shape))


def text_bytes(text):
    return struct.pack("<Q", len(text.encode())) + text.encode()


def value_bytes(value):
    """A key's type and value. Python's numbers take 32 bits, and NumPy's keep their own types."""
    if isinstance(value, bytes):
        return value
    if isinstance(value, str):
        return struct.pack("<I", 8) + text_bytes(value)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return struct.pack("<IIQ", 9, 8, len(value)) + b"".join(map(text_bytes, value))
    array = np.asarray(value, {int: "<u4", float: "<f4"}.get(type(value)))
    number = next(i for i, dtype in enumerate(KEY_TYPES) if dtype and array.dtype == dtype)
    head = struct.pack("<IIQ", 9, number, array.size) if array.ndim else struct.pack("<I", number)
    return head + array.tobytes()


def file_bytes(keys, tensors, version=3):
    alignment = keys.get("general.alignment", 32)

    def padded(contents):
        return contents + bytes(-len(contents) % alignment)

    header = b"GGUF" + struct.pack("<IQQ", version, len(tensors), len(keys))
    header += b"".join(text_bytes(name) + value_bytes(value) for name, value in keys.items())
    data = b""
    for name, tensor in tensors.items():
        data, rank = padded(data), len(tensor.shape)
        fields = rank, *tensor.shape[::-1], tensor.type, len(data)
        header += text_bytes(name) + struct.pack(f"<I{rank}qIQ", *fields)
        data += tensor.data
    return padded(header) + padded(data)


class Decoder:
    """A random model. Change its `keys` and `tensors` before saving it."""

    rounds_activations = False  # Whether `logits` rounds each layer's input to int8, by block.

    def __init__(self, architecture="llama", kind="F32", *, tied=False, seed=0, **sizes):
        self.architecture = architecture
        self.random = np.random.default_rng(seed)
        self.layers, self.vocabulary = sizes.get("layers", 2), sizes.get("vocabulary", 40)
        self.heads, self.groups = sizes.get("heads", 4), sizes.get("groups", 2)
        width = sizes.get("width", max(TYPES[kind][1], 32))
        # In qwen3 the heads together are wider than the model.
        self.size = width // self.heads * (2 if architecture == "qwen3" else 1)
        own_keys = {
            "block_count": self.layers,
            "context_length": 256,
            "embedding_length": width,
            "feed_forward_length": 2 * width,
            "attention.head_count": self.heads,
            "attention.head_count_kv": self.groups,
            "attention.layer_norm_rms_epsilon": 1e-3,
            "rope.freq_base": 500.0,
        }
        if architecture == "qwen3":
            own_keys |= {"attention.key_length": self.size, "attention.value_length": self.size}
        self.keys = {"general.architecture": architecture}
        self.keys |= {f"{architecture}.{name}": value for name, value in own_keys.items()}
        self.tensors = {}
        self.add_matrix("token_embd", kind, self.vocabulary, width)
        for layer in range(self.layers):
            self._add_layer(f"blk.{layer}.", kind, width)
        self.add_vector("output_norm.weight", width, mean=1)
        if not tied:
            self.add_matrix("output", kind, self.vocabulary, width)

    def add_matrix(self, layer, kind, rows, columns):
        spread = 1 if layer == "token_embd" else (3 / columns) ** 0.5
        self.tensors[f"{layer}.weight"] = random_tensor(kind, (rows, columns), spread, self.random)

    def add_vector(self, name, size, mean=0, kind="F32"):
        self.tensors[name] = random_tensor(kind, (size,), 0.5, self.random, mean)

    def _add_layer(self, prefix, kind, width):
        for name, heads in [("q", self.heads), ("k", self.groups), ("v", self.groups)]:
            self.add_matrix(f"{prefix}attn_{name}", kind, heads * self.size, width)
            if self.architecture == "qwen2":
                self.add_vector(f"{prefix}attn_{name}.bias", heads * self.size)
            if self.architecture == "qwen3" and name != "v":
                self.add_vector(f"{prefix}attn_{name}_norm.weight", self.size, mean=1)
        self.add_matrix(f"{prefix}attn_output", kind, width, self.heads * self.size)
        self.add_matrix(f"{prefix}ffn_gate", kind, 2 * width, width)
        self.add_matrix(f"{prefix}ffn_up", kind, 2 * width, width)
        self.add_matrix(f"{prefix}ffn_down", kind, width, 2 * width)
        for name in ["attn_norm", "ffn_norm"]:
            self.add_vector(f"{prefix}{name}.weight", width, mean=1)

    def save(self, folder, name="model.gguf", version=3):
        (folder / name).write_bytes(file_bytes(self.keys, self.tensors, version))
        return folder / name

    def empty_caches(self):
        return [np.zeros((1, self.groups, 0, self.size), np.float32)] * (2 * self.layers)

    def logits(self, ids, position_scale=1):
        """The logits after each of a whole sequence's tokens, in float64."""
        angles = self._angles(np.arange(len(ids)) * position_scale)
        x = self.tensors["token_embd.weight"].values[ids]
        for layer in range(self.layers):
            name = f"blk.{layer}."
            x = x + self._attention(f"{name}attn", self._norm(f"{name}attn_norm", x), angles)
            h = self._norm(f"{name}ffn_norm", x)
            gate, up = self._linear(f"{name}ffn_gate", h), self._linear(f"{name}ffn_up", h)
            x = x + self._linear(f"{name}ffn_down", gate / (1 + np.exp(-gate)) * up)
        return self._linear("output", self._norm("output_norm", x))

    def _linear(self, layer, x):
        weights = self.tensors.get(f"{layer}.weight", self.tensors["token_embd.weight"])
        bias = self.tensors.get(f"{layer}.bias")
        if self.rounds_activations:
            blocks = x.reshape(-1, 32)
            steps = np.abs(blocks).max(axis=1, keepdims=True) / 127
            x = (np.round(blocks / steps) * steps).reshape(x.shape)
        return x @ weights.values.T + (bias.values if bias else 0)

    def _norm(self, layer, x):
        epsilon = self.keys[f"{self.architecture}.attention.layer_norm_rms_epsilon"]
        root = np.sqrt((x * x).mean(axis=-1, keepdims=True) + epsilon)
        return x / root * self.tensors[f"{layer}.weight"].values

    def _angles(self, positions):
        base = self.keys.get(f"{self.architecture}.rope.freq_base", 10000)
        angles = np.outer(positions, base ** (-np.arange(0, self.size, 2) / self.size))
        factors = self.tensors.get("rope_freqs.weight")
        return angles / factors.values if factors else angles

    def _heads(self, layer, x):
        """Projects to [heads, tokens, size], with shared heads repeated."""
        heads = self._linear(layer, x).reshape(len(x), -1, self.size).transpose(1, 0, 2)
        if f"{layer}_norm.weight" in self.tensors:
            heads = self._norm(f"{layer}_norm", heads)
        return heads.repeat(self.heads // len(heads), axis=0)

    def _rotated(self, heads, angles):
        """Gives each pair of elements as one complex number."""
        if self.architecture == "llama":
            real, imaginary = heads[..., 0::2], heads[..., 1::2]
        else:
            real, imaginary = np.split(heads, 2, axis=-1)
        return (real + 1j * imaginary) * np.exp(1j * angles)

    def _attention(self, name, x, angles):
        q, k = (self._rotated(self._heads(f"{name}_{part}", x), angles) for part in "qk")
        scores = (q @ k.conj().transpose(0, 2, 1)).real / np.sqrt(self.size)
        weights = np.tril(np.exp(scores))
        y = weights / weights.sum(axis=-1, keepdims=True) @ self._heads(f"{name}_v", x)
        return self._linear(f"{name}_output", y.transpose(1, 0, 2).reshape(len(x), -1))

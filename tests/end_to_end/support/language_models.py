"""Tiny tokenizers and ONNX language models, in the folders that Hugging Face exports."""

import json

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from onnx_models import reals, save_text

CHAT_TEMPLATE = """{% for it in messages %}<|{{ it.role }}|>{{ it.content }}<|end|>{% endfor %}
{% if add_generation_prompt %}<|assistant|>{% endif %}"""
END, SYSTEM, USER, ASSISTANT = range(256, 260)
VOCABULARY = 260


def byte_alphabet():
    """The character that byte-level BPE writes for each byte."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    return [chr(byte if byte in printable else 256 + others.index(byte)) for byte in range(256)]


def byte_tokenizer():
    """Each byte's id is its value, and the special tokens follow."""
    tokenizer = Tokenizer(models.BPE({it: byte for byte, it in enumerate(byte_alphabet())}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<|end|>", "<|system|>", "<|user|>", "<|assistant|>"])
    return tokenizer


def write_json(path, **keys):
    path.write_text(json.dumps(keys))


def model_folder(parent, tokenizer=None, template=CHAT_TEMPLATE, context_length=400):
    """A folder with all but the model."""
    folder = parent / "language model"
    folder.mkdir(exist_ok=True)
    (tokenizer or byte_tokenizer()).save(str(folder / "tokenizer.json"))
    write_json(folder / "tokenizer_config.json", eos_token="<|end|>")
    (folder / "chat_template.jinja").write_bytes(template.encode())
    write_json(folder / "config.json", max_position_embeddings=context_length)
    write_json(folder / "generation_config.json", eos_token_id=END)
    return folder


def save_transformer(folder, name="model.onnx", head_size="8"):
    """One layer of attention with random weights. Its table of positions has 400 rows."""
    text = f"""
        g (int64[batch, s] input_ids, int64[batch, s] position_ids,
           float[batch, 2, p, {head_size}] "past_key_values.0.key",
           float[batch, 2, p, {head_size}] "past_key_values.0.value")
        => (float[batch, s, {VOCABULARY}] logits, float[batch, 2, t, {head_size}] "present.0.key",
            float[batch, 2, t, {head_size}] "present.0.value") {{
            words = Gather(embedding, input_ids)
            places = Gather(positions, position_ids)
            x = Add(words, places)
            q = MatMul(x, wq)
            k = MatMul(x, wk)
            v = MatMul(x, wv)
            y, "present.0.key", "present.0.value" =
                Attention<is_causal = 1, q_num_heads = 4, kv_num_heads = 2>(
                    q, k, v, "", "past_key_values.0.key", "past_key_values.0.value")
            logits = MatMul(y, head)
        }}"""
    weights = {
        "embedding": reals(VOCABULARY, 16),
        "positions": reals(400, 16),
        "wq": reals(16, 32) / 4,
        "wk": reals(16, 16) / 4,
        "wv": reals(17, 16)[1:] / 4,
        "head": reals(32, VOCABULARY),
    }
    return save_text(folder, text, opset=23, name=name, **weights)


class Peer:
    """ONNX Runtime on `save_transformer`'s model, with the whole sequence in each run."""

    def __init__(self, model):
        self.session = onnxruntime.InferenceSession(model)

    def logits(self, ids):
        inputs = {"input_ids": [ids], "position_ids": [list(range(len(ids)))]}
        empty = np.zeros((1, 2, 0, 8), np.float32)
        inputs |= {f"past_key_values.0.{name}": empty for name in ["key", "value"]}
        return self.session.run(["logits"], inputs)[0][0]

    def greedy(self, prompt, count):
        ids = list(prompt)
        for _ in range(count):
            ids.append(int(self.logits(ids)[-1].argmax()))
        return ids[len(prompt) :]


def save_bigram(folder, table, name="model.onnx"):
    """A model with no cache, whose logits after a token are that row of `table`."""
    text = f"""g (int32[1, s] input_ids) => (float[1, s, {len(table[0])}] logits) {{
        logits = Gather(table, input_ids) }}"""
    return save_text(folder, text, name=name, table=np.float32(table))


def save_reciter(folder, ids, name="model.onnx", vocabulary=VOCABULARY):
    """A model that follows each of `ids`, which must differ, with the next."""
    table = np.zeros((vocabulary, vocabulary))
    table[ids[:-1], ids[1:]] = 1
    return save_bigram(folder, table, name)


def ids_flags(folder, ids):
    np.save(folder / "prompt.npy", np.int64(ids))
    return ["--prompt-ids", folder / "prompt.npy"]

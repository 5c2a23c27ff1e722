"""Language models."""

import json
import operator
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypedDict, Unpack, cast

from tenon import _native
from tenon._arrays import Array
from tenon._errors import InvalidError, UnsupportedError
from tenon._model import Options, PathLike, check_names, plain_options, runtime_options, write_log

Messages: TypeAlias = Sequence[Mapping[str, str]]
Prompt: TypeAlias = str | Messages | Iterable[int]

_FINISH_REASONS = [None, "stop_token", "max_tokens", "context_end"]


class Sampling(TypedDict, total=False):
    """Each option means the same as the flag of `tenon generate`. None is the default."""

    max_tokens: int | None
    ignore_eos: bool | None
    temperature: float | None
    top_k: int | None
    top_p: float | None
    repetition_penalty: float | None
    seed: int | None
    chat_variables: Mapping[str, Any] | None


@dataclass(frozen=True)
class Token:
    id: int
    text: str
    """The whole characters that this token completes."""
    finish: str | None
    """For the last token, "stop_token", "max_tokens" or "context_end"."""


def _native_options(options: Options) -> dict[str, Any]:
    if not hasattr(_native, "Generator"):
        raise UnsupportedError("this tenon was built without PCRE2 and utf8proc, which it needs")
    return runtime_options(plain_options(options))


def _ids(ids: Iterable[int]) -> list[int]:
    listed = [operator.index(token) for token in ids]
    if wrong := [token for token in listed if not 0 <= token < 2**31]:
        raise InvalidError(f"{wrong[0]} is not a token's id")
    return listed


def _messages(messages: Messages) -> list[tuple[str, bytes]]:
    for message in messages:
        if set(message) != {"role", "content"} or not isinstance(message["content"], str):
            raise InvalidError("a message must have only a 'role' and a 'content', both strings")
    return [(message["role"], message["content"].encode()) for message in messages]


def _sampling_options(sampling: Sampling) -> dict[str, Any]:
    check_names(sampling, list(Sampling.__annotations__), "option")
    given: dict[str, Any] = {key: value for key, value in sampling.items() if value is not None}
    for name, least in [("max_tokens", 1), ("top_k", 0), ("seed", 0)]:
        if not least <= given.get(name, least) < 2**64:
            raise InvalidError(f"'{name}' cannot be {given[name]}; the least is {least}")
    if given.get("top_p") == 0:  # The C API would take this for no limit.
        given["top_k"] = 1
    return {"max_tokens": 1024, "seed": secrets.randbits(64), **given}


class Tokenizer:
    """The tokenizer and chat template of a language model, or a tokenizer.json."""

    def __init__(self, model: PathLike, **options: Unpack[Options]) -> None:
        native_options = _native_options({"threads": 1, **options})
        self._native = _native.Tokenizer(os.fsencode(model), native_options)

    def encode(self, text: str, *, add_special_tokens: bool = True) -> list[int]:
        """Special tokens that the text spells out become their ids."""
        return self._native.encode(text.encode(), add_special_tokens)

    def decode(self, ids: Iterable[int], *, keep_special_tokens: bool = False) -> str:
        return self._native.decode(_ids(ids), keep_special_tokens)

    def encode_chat(self, messages: Messages, **variables: Any) -> list[int]:
        """Applies the chat template. The messages' text never becomes a control token."""
        return self._native.encode_chat(_messages(messages), json.dumps(variables))

    def render_chat(self, messages: Messages, **variables: Any) -> str:
        """Returns the same prompt as text, for display."""
        return self._native.render_chat(_messages(messages), json.dumps(variables))


class Generator:
    """A language model that is ready to run, from a GGUF file, an ONNX file or their folder.

    It holds one sequence, and does not compute again what a prompt shares with the last one.
    """

    def __init__(
        self,
        model: PathLike,
        *,
        context_length: int = 0,
        capacity: int = 0,
        **options: Unpack[Options],
    ) -> None:
        if min(context_length, capacity) < 0:
            raise InvalidError("'context_length' and 'capacity' cannot be negative")
        sizes = {"context_length": context_length, "capacity": capacity}
        native_options = _native_options(options) | sizes
        self._native = _native.Generator(os.fsencode(model), native_options)
        write_log(self._native.take_log())

    @property
    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.__new__(Tokenizer)
        tokenizer._native = self._native.tokenizer()
        return tokenizer

    def generate(self, prompt: Prompt, **sampling: Unpack[Sampling]) -> str:
        """Continues a text or a list of ids, or replies to a list of messages."""
        return "".join(token.text for token in self.stream(prompt, **sampling))

    def stream(self, prompt: Prompt, **sampling: Unpack[Sampling]) -> Iterator[Token]:
        """As `generate`, but yields each token when it is ready. A later prompt ends the stream."""
        options = _sampling_options(sampling)
        items: list[Any] = self.tokenizer.encode(prompt) if isinstance(prompt, str) else [*prompt]
        if items and isinstance(items[0], Mapping):
            items = self.tokenizer.encode_chat(items, **options.get("chat_variables", {}))
            options["starts_text"] = True
        return self._tokens(self._native.start(_ids(items), options))

    def _tokens(self, generation: int) -> Iterator[Token]:
        finish = 0
        while not finish:
            token, text, finish = self._native.next(generation)
            write_log(self._native.take_log())
            yield Token(token, text, _FINISH_REASONS[finish])

    def score(self, ids: Iterable[int]) -> Array:
        """Returns the log-probability of each token but the first, given those before it."""
        return self._native.score(_ids(ids))

    def reset(self) -> None:
        """Empties the cache."""
        self._native.reset()

    def cancel(self) -> None:
        """Makes the step that another thread is running raise CancelledError."""
        self._native.cancel()

    def describe(self) -> dict[str, Any]:
        """Returns the `model` file that runs, its `context_length`, its `stop_tokens` and more."""
        return cast("dict[str, Any]", json.loads(self._native.describe()))

    def explain(self) -> dict[str, Any]:
        """Returns the plan for decoding one token, as `Session.explain` does."""
        return cast("dict[str, Any]", json.loads(self._native.explain()))

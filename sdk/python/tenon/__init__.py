"""Runs and fine-tunes TFLite, circle and ONNX models on NumPy arrays, and generates text."""

from tenon import _native
from tenon._arrays import Port
from tenon._errors import (
    CancelledError,
    Error,
    InvalidError,
    NotFoundError,
    OutOfMemoryError,
    UnsupportedError,
)
from tenon._events import Event
from tenon._generator import Generator, Token, Tokenizer
from tenon._graph import Graph, Value
from tenon._inference_session import InferenceSession, NodeArg, SessionOptions
from tenon._session import Bindings, Session
from tenon._trainer import Metrics, Trainer

__version__: str = _native.version()

__all__ = [
    "Bindings",
    "CancelledError",
    "Error",
    "Event",
    "Generator",
    "Graph",
    "InferenceSession",
    "InvalidError",
    "Metrics",
    "NodeArg",
    "NotFoundError",
    "OutOfMemoryError",
    "Port",
    "Session",
    "SessionOptions",
    "Token",
    "Tokenizer",
    "Trainer",
    "UnsupportedError",
    "Value",
]

"""A small transformer encoder that classifies sequences of tokens."""

import torch
from torch import Tensor, nn

VOCABULARY, LENGTH, CLASSES = 1000, 64, 10
WIDTH, HEADS, LAYERS = 128, 4, 2


class Layer(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mix = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.attention_norm = nn.LayerNorm(WIDTH)
        self.dense = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH)
        )

    def forward(self, states: Tensor) -> Tensor:
        normal = self.attention_norm(states)
        heads = (
            project(normal).unflatten(-1, (HEADS, -1)).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        )
        attended = nn.functional.scaled_dot_product_attention(*heads)
        states = states + self.mix(attended.transpose(1, 2).flatten(2))
        return states + self.dense(states)


class Encoder(nn.Module):  # type: ignore[misc]
    """Maps [N, LENGTH] tokens to logits."""

    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(VOCABULARY, WIDTH)
        self.positions = nn.Parameter(torch.randn(1, LENGTH, WIDTH))
        self.layers = nn.Sequential(*(Layer() for _ in range(LAYERS)))
        self.norm = nn.LayerNorm(WIDTH)
        self.classifier = nn.Linear(WIDTH, CLASSES)

    def forward(self, tokens: Tensor) -> Tensor:
        states = self.layers(self.embedding(tokens) + self.positions)
        return self.classifier(self.norm(states).mean(1))

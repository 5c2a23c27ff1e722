"""Handles kinks, the points at which a network is not differentiable, when comparing gradients.

A ReLU whose input is within rounding error of zero may or may not pass its gradient, and either of
two equal numbers may win a max-pool. Both choices are valid, but one can change a gradient by 1e-2.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import pairwise, product

import numpy as np
import torch
from torch import Tensor, nn

from peers.runtimes import Array, Arrays

# These are fractions of a layer's largest value.
MARGIN = 1e-5  # An input this close to a ReLU's kink may count as being on either side.
EXACT_TIE, NEAR_TIE = 1e-14, 1e-6

MAX_UNITS_PER_CHANNEL = 8  # Only this many units, those nearest the kink, are tried on both sides.


def has_pool_tie(network: nn.Module, inputs: Tensor) -> Array:
    """For each sample, whether a max-pool in a float64 network is too close to call in float32.

    Exact ties do not count: they come from equal patches of a plain background, or from a ReLU's
    zeros, and give the same gradients whichever wins. A zero that is nearly positive counts.
    """
    has_tie = torch.zeros(len(inputs), dtype=torch.bool)

    def note(pool: nn.MaxPool2d, arguments: tuple[Tensor]) -> None:
        (image,) = arguments
        windows = nn.functional.unfold(image, pool.kernel_size, 1, pool.padding, pool.stride)
        windows = windows.unflatten(1, (image.shape[1], -1))
        gaps = (windows.amax(2, keepdim=True) - windows) / image.max()
        has_tie.logical_or_(((gaps > EXACT_TIE) & (gaps < NEAR_TIE)).flatten(1).any(1))

    def note_kinks(_: nn.ReLU, arguments: tuple[Tensor]) -> None:
        sizes = arguments[0].abs()
        has_tie.logical_or_((sizes < NEAR_TIE * sizes.max()).flatten(1).any(1))

    pools = [module for module in network.modules() if isinstance(module, nn.MaxPool2d)]
    if pools:
        with ExitStack() as hooks, torch.no_grad():
            for pool in pools:
                hooks.enter_context(pool.register_forward_pre_hook(note))
            for layer, after in pairwise(network.modules()):
                if isinstance(layer, nn.ReLU) and after in pools:
                    hooks.enter_context(layer.register_forward_pre_hook(note_kinks))
            network(inputs)
    return np.asarray(has_tie)


def relus(network: nn.Module) -> Iterator[tuple[str, nn.Module]]:
    """Yields (name of the preceding layer's bias, layer) for each ReLU or ReLU6 in a Sequential."""
    for prefix, parent in network.named_modules():
        if isinstance(parent, nn.Sequential):
            layers = [(n, m) for n, m in parent.named_children() if not isinstance(m, nn.Identity)]
            for (name, _), (_, layer) in pairwise(layers):
                if isinstance(layer, nn.ReLU | nn.ReLU6):
                    yield f"{prefix}.{name}.bias".lstrip("."), layer


def best_changes(changes: Array, shortfall: float) -> Array:
    """Returns a mask of the subset of `changes` whose sum is nearest to `shortfall`."""
    choices = np.array(list(product([False, True], repeat=len(changes))))
    return np.asarray(choices[np.abs(choices @ changes - shortfall).argmin()])


class KinkMatcher:
    """Makes PyTorch put each ReLU unit within MARGIN of a kink on the side that tenon chose.

    tenon's choice is deduced from its gradient for the channel's bias, which is the sum of the
    gradients that the units pass. No other unit is touched, so a wrong gradient stays wrong.
    """

    def __init__(self, tenon_gradients: Arrays) -> None:
        self._tenon_gradients = tenon_gradients
        self.moved = 0

    @contextmanager
    def applied_to(self, network: nn.Module) -> Iterator[None]:
        layers = dict(relus(network))
        for bias, layer in layers.items():
            layer.forward = self._relu(bias, getattr(layer, "max_val", np.inf))
        try:
            yield
        finally:
            for layer in layers.values():
                del layer.forward

    def _relu(self, bias: str, top: float) -> Callable[[Tensor], Tensor]:
        def forward(sums: Tensor) -> Tensor:
            values = sums.detach()
            # The output has the ReLU's values, and hands its whole gradient to the hook.
            zeros = sums - values
            zeros.register_hook(partial(self._passed, bias, top, values.numpy()))
            return values.clamp(0, top) + zeros

        return forward

    def _passed(self, bias: str, top: float, values: Array, gradient: Tensor) -> Tensor:
        offered = gradient.numpy()
        passes = (values > 0) & (values < top)
        distances = np.minimum(np.abs(values), np.abs(values - top))
        in_doubt = (distances < MARGIN * np.abs(values).max()) & (offered != 0)
        for channel in np.unique(np.nonzero(in_doubt)[1]):
            shares, passing = offered[:, channel], passes[:, channel]
            passed = shares.sum(where=passing, dtype=np.float64)
            shortfall = self._tenon_gradients[bias][channel] - passed
            places = np.argwhere(in_doubt[:, channel])
            places = places[distances[:, channel][*places.T].argsort()[:MAX_UNITS_PER_CHANNEL]]
            changes = np.where(passing[*places.T], -1, 1) * shares[*places.T]
            moved = places[best_changes(changes, shortfall)]
            passing[*moved.T] ^= True
            self.moved += len(moved)
        return gradient * torch.from_numpy(passes)

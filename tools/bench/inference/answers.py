"""Checks each runtime's output against the format's own runtime (ONNX Runtime or LiteRT)."""

from dataclasses import dataclass

import numpy as np

from inference.cases import Case
from inference.runners import PEERS, Tenon
from inference.saturation import largest_int8_weight, saturates
from peers.agreement import RELATIVE_TOLERANCE, largest_difference
from peers.runtimes import Array, Runner, peer_for

SPREAD_TOLERANCE = 4  # A multiple of the gap between the peer's optimised and unoptimised outputs.


@dataclass(frozen=True)
class Answers:
    allowed: float
    differences: dict[type[Runner], float]  # Infinite for a peer that refuses the model.
    saturating: list[type[Runner]]
    close_on_average: set[type[Runner]]  # Those within the case's own limit on the mean error.

    @classmethod
    def of(cls, case: Case, thread_counts: list[int]) -> "Answers":
        def answer(runner: type[Runner], threads: int = 1, plain: bool = False) -> Array:
            return case.answer(runner(case.model, threads, plain)).astype(np.float32)

        own = peer_for(case.model)
        expected = answer(own)
        spread = largest_difference(answer(own, plain=True), expected)
        found: dict[type[Runner], list[Array]] = {
            Tenon: [answer(Tenon, threads) for threads in thread_counts],
            own: [expected],
        }
        for peer in PEERS:
            if peer is not own and case.model.suffix in peer.suffixes:
                try:
                    found[peer] = [answer(peer)]
                except RuntimeError:
                    found[peer] = []
        differences = {
            runner: max((largest_difference(each, expected) for each in arrays), default=np.inf)
            for runner, arrays in found.items()
        }
        close = {
            runner
            for runner, arrays in found.items()
            if np.isfinite(differences[runner])
            and all(np.abs(each - expected).mean() < case.mean_error for each in arrays)
        }
        largest = float(np.abs(expected).max())
        allowed = max(RELATIVE_TOLERANCE * largest, SPREAD_TOLERANCE * spread)
        weight = largest_int8_weight(case.model)
        saturating = [peer for peer in PEERS if peer in differences and saturates(peer, weight)]
        # If the format's own runtime saturates, there is nothing correct to compare with.
        return cls(np.inf if own in saturating else allowed, differences, saturating, close)

    def agrees(self, runner: type[Runner]) -> bool:
        return self.differences[runner] < self.allowed or runner in self.close_on_average

    def exclusion_reason(self, peer: type[Runner]) -> str:
        """Why a peer is left out of the speed comparison, or "" if it is included."""
        if peer in self.saturating:
            return "its sums saturate"
        if np.isinf(self.differences[peer]):
            return "it cannot run it"
        return "" if self.agrees(peer) else f"it differs by {self.differences[peer]:.1e}"

    @property
    def peers(self) -> list[type[Runner]]:
        return [peer for peer in PEERS if peer in self.differences]

    @property
    def counted_peers(self) -> list[type[Runner]]:
        """The peers that are not excluded, or the format's own runtime if all of them are."""
        return [peer for peer in self.peers if not self.exclusion_reason(peer)] or self.peers[:1]

    @property
    def timed_peers(self) -> list[type[Runner]]:
        return [peer for peer in self.peers if self.agrees(peer)]

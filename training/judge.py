"""The judge's examples and loss."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from stratamem._encoder.layers import WIDTH
from stratamem._reader.inputs import Input, Side, pair_input
from stratamem._reader.labels import VERDICTS
from training.corpus import Pair
from training.network import Network
from training.states import Frozen

HEAD = (2 * WIDTH, len(VERDICTS))
# Most such pairs are apart. With full credit for any of these, the judge learns to merge them.
_KEEPS = {"apart": 1, "same": 0.1, "more": 0.1, "less": 0.1}


@dataclass
class Example:
    input: Input
    credits: list[float]
    """What each verdict earns."""


def example(frozen: Frozen, pair: Pair) -> Example:
    earlier, later = (Side(frozen.encoder.ids(text), assistant) for text, assistant in (pair.earlier, pair.later))
    earned = _KEEPS if pair.verdict == "keeps" else {pair.verdict: 1}
    return Example(pair_input(frozen.states, earlier, later), [earned.get(verdict, 0) for verdict in VERDICTS])


def loss(network: Network, batch: Sequence[Example]) -> Tensor:
    """Each example's."""
    encoded = zip(
        network.encode([each.input for each in batch]), (len(each.input.first) for each in batch), strict=True
    )
    sides = torch.stack([torch.cat([states[:split].mean(0), states[split:].mean(0)]) for states, split in encoded])
    chances = network.head(sides).log_softmax(1)
    return -(chances + torch.tensor([each.credits for each in batch]).float().log()).logsumexp(1)

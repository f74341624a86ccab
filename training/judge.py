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


@dataclass
class Example:
    input: Input
    right: list[bool]
    """Which verdicts may be given."""


def example(frozen: Frozen, pair: Pair) -> Example:
    earlier, later = (Side(frozen.encoder.ids(text), assistant) for text, assistant in (pair.earlier, pair.later))
    right = [verdict != "ends" if pair.verdict == "keeps" else verdict == pair.verdict for verdict in VERDICTS]
    return Example(pair_input(frozen.states, earlier, later), right)


def loss(network: Network, batch: Sequence[Example]) -> Tensor:
    """Each example's."""
    encoded = zip(
        network.encode([each.input for each in batch]), (len(each.input.first) for each in batch), strict=True
    )
    sides = torch.stack([torch.cat([states[:split].mean(0), states[split:].mean(0)]) for states, split in encoded])
    chances = network.head(sides).log_softmax(1)
    return -chances.masked_fill(~torch.tensor([each.right for each in batch]), -torch.inf).logsumexp(1)

"""The extractor's examples and loss."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from stratamem._encoder.layers import WIDTH
from stratamem._reader import labels
from stratamem._reader.inputs import Input, Side, boundaries, message_input
from training.markup import Message, Span
from training.network import Network
from training.states import Frozen

HEAD = (WIDTH, labels.PREDICATE.stop)
_IGNORED = -100
# Where a fact begins and ends is learnt only this near to one, so that it does not also say whether there is one.
_NEAR_TOKENS = 8
_SIGN_WEIGHTS = (1.0, 0.4, 0.4, 0.2, 0.15)


@dataclass
class Example:
    input: Input
    signs: Tensor
    """For each token, the outputs before `labels.CLASS`, and -1 where one is not learnt."""
    types: Tensor
    facts: list[tuple[Span, int, list[float]]]
    mentions: list[tuple[Span, int]]


def example(frozen: Frozen, message: Message) -> Example:
    tokens, before = frozen.encoder.tokenize(message.text), message.previous
    cuts = boundaries(message.text, tokens)

    def covered(span: Span) -> Span:
        found = [index for index, (start, end) in enumerate(tokens.spans) if start < span[1] and end > span[0]]
        return found[0], found[-1] + 1

    def in_words(span: Span) -> Span:
        first, last = covered(span)
        return max(cut for cut in cuts if cut <= first), min(cut for cut in cuts if cut >= last)

    signs, types = torch.full((len(tokens.ids), labels.CLASS.start), -1.0), torch.full((len(tokens.ids),), _IGNORED)
    signs[:, labels.INSIDE] = 0
    spans = [in_words(fact.span) for fact in message.facts]
    for first, last in spans:
        signs[:, labels.ANCHOR] = 0
        for cut in (cut for cut in cuts if first - _NEAR_TOKENS <= cut <= last + _NEAR_TOKENS):
            signs[cut : cut + 1, labels.FIRST] = signs[max(cut - 1, 0) : cut, labels.LAST] = 0
    for first, last in spans:
        signs[first:last, labels.INSIDE] = signs[first, labels.FIRST] = signs[last - 1, labels.LAST] = 1
        types[first:last] = 0
    for first, last in map(in_words, message.anchors):
        signs[first:last, labels.ANCHOR], types[first:last] = 1, 0
    mentions = []
    for mention in message.mentions:
        first, last = covered(mention.span)
        types[first:last] = 1 + labels.TYPES.index(mention.type)
        signs[first:last, labels.ENTITY_START], signs[first, labels.ENTITY_START] = 0, 1
        mentions.append(((first, last), [None, *labels.PREDICATES].index(mention.predicate)))
    facts = [
        (span, labels.CLASSES.index(fact.label), [float(flag in fact.flags) for flag in labels.FLAGS])
        for span, fact in zip(spans, message.facts, strict=True)
    ]
    context = Side(frozen.encoder.ids(before.text), before.speaker == "A") if before else None
    given = message_input(frozen.states, Side(tokens.ids, message.speaker == "A"), context)
    return Example(given, signs, types, facts, mentions)


def loss(network: Network, batch: Sequence[Example]) -> Tensor:
    """Each example's."""
    encoded = zip(network.encode([each.input for each in batch]), batch, strict=True)
    return torch.stack([_loss(network.head(states[len(each.input.first) + 1 : -1]), each) for states, each in encoded])


def _loss(outputs: Tensor, right: Example) -> Tensor:
    weights = torch.tensor(_SIGN_WEIGHTS) * (right.signs >= 0)
    # A short message counts nearly as much as a long one.
    weights[:, labels.INSIDE] /= len(outputs) ** 0.5
    total = _wrong(outputs[:, : labels.CLASS.start], right.signs, weights)
    if not right.facts:
        return total
    spans, classes, flags = zip(*right.facts, strict=True)
    means = _means(outputs, spans)
    total = (
        total + 0.15 * _missed(outputs[:, labels.TYPE], right.types) + 0.7 * _missed(means[:, labels.CLASS], classes)
    )
    total = total + 0.7 * _wrong(means[:, labels.FLAG], torch.tensor(flags))
    if right.mentions:
        spans, predicates = zip(*right.mentions, strict=True)
        total = total + 0.5 * _missed(_means(outputs[:, labels.PREDICATE], spans), predicates)
    return total


def _means(outputs: Tensor, spans: Sequence[Span]) -> Tensor:
    return torch.stack([outputs[first:last].mean(0) for first, last in spans])


def _wrong(outputs: Tensor, right: Tensor, weights: Tensor | None = None) -> Tensor:
    return functional.binary_cross_entropy_with_logits(outputs, right, weights, reduction="sum")


def _missed(outputs: Tensor, right: Tensor | Sequence[int]) -> Tensor:
    return functional.cross_entropy(outputs, torch.as_tensor(right), reduction="sum")

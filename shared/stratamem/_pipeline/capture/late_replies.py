"""A transcript may bring the reply to a message only after that message was forgotten."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from stratamem._pipeline.capture.filters import Screened
from stratamem._pipeline.echoes import echoes
from stratamem._store import memories, sentence_cuts
from stratamem._store.records import GAP, Record
from stratamem._store.spaces import SpaceWriter
from stratamem._text.sentences import sentence_spans

_LOOK_BACK = 4


def cut_late_replies(space: SpaceWriter, earlier: Sequence[tuple[Screened, int]], new: Sequence[Record]) -> None:
    """`earlier` are the messages before the `new` turns, each with its turn's key, or 0 if it was forgotten."""
    earlier = earlier[-_LOOK_BACK:]
    if not earlier or all(turn.role == "user" for turn in new):
        return
    stored = memories.by_keys(space, (key for each, key in earlier if key and each.message.role == "user"))
    first = (new[0].position or 0) - len(earlier)
    sent = [
        replace(new[0], key=key, text=each.text, role=each.message.role, speaker=each.message.name, position=place)
        for place, (each, key) in enumerate(earlier, first)
    ]
    spans: defaultdict[int, list[sentence_cuts.Span]] = defaultdict(list)
    for source in sent:
        left = stored[source.key].text if source.key in stored else ""
        if source.role == "user" and (not source.key or GAP in left):
            sentences = (source.text[start:end] for start, end in sentence_spans(source.text))
            kept = " ".join(left.split())
            lost = [each for each in sentences if " ".join(each.split()) not in kept]
            for turn, found in echoes(source, lost, left, [*sent, *new], people=False):
                spans[turn.key] += found
    for turn in new:
        if turn.key in spans:
            sentence_cuts.cut(space, turn, spans[turn.key])

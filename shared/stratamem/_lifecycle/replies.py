"""Cuts out of the neighbouring turns the sentences that repeat what is being forgotten."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from stratamem._pipeline.echoes import REACH, echoes
from stratamem._store import claims, neighbours, sentence_cuts
from stratamem._store.claims import StoredClaim
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceWriter


def cut_echoes(
    space: SpaceWriter,
    gone: Mapping[int, Record],
    stated: Sequence[StoredClaim],
    quotes: Mapping[int, Collection[str]],
    shortened: dict[int, Record],
) -> None:
    """Adds the turns that it cuts to `shortened`, unsaved.

    Those already there have lost their `quotes`, which made the claims `stated` of the facts that are `gone`.
    """
    sources = {
        key: turn
        for key, turn in (shortened | dict(gone)).items()
        if turn.layer == "turn" and (turn.role == "user" or key in quotes)
    }
    around = {key: near for key, near in neighbours.around(space, sources.values(), REACH, gone).items() if near}
    statements = {key: [gone[key].text] if key in gone else sorted(quotes.get(key, ())) for key in around}
    for claim in (*stated, *claims.of_turns(space, [key for key in around if key in gone])):
        if claim.turn_key in around:
            statements[claim.turn_key].append(claim.body["text"])
            if (fact := gone.get(claim.fact_key or 0)) and fact.corrected:
                statements[claim.turn_key].append(fact.text)
    spans: defaultdict[int, list[sentence_cuts.Span]] = defaultdict(list)
    for key, near in around.items():
        near = [shortened.get(turn.key, turn) for turn in near]
        left = "" if key in gone else sources[key].text
        people = key not in gone and sources[key].role == "user"
        for turn, found in echoes(sources[key], statements[key], left, near, people=people):
            shortened[turn.key] = turn
            spans[turn.key] += found
    for key, found in spans.items():
        sentence_cuts.cut(space, shortened[key], found)

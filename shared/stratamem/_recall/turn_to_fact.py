"""Finds facts through the turns that state them, for a recall that wants no turns.

"Where do I live?" is close to "I moved to Porto." and far from "User moved to Porto.", which is in another voice.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from stratamem._recall.candidates import Candidate
from stratamem._store import claims, memories
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader
from stratamem._text.excerpts import words_in


def facts_stated_by(
    space: SpaceReader, turns: Sequence[Candidate], words: Collection[str]
) -> Iterator[tuple[Record, Candidate]]:
    """Each fact from the part of a turn that matched, superseded or not, with that turn."""
    stated = defaultdict(list)
    for claim in claims.of_turns(space, [turn.record.key for turn in turns]):
        if claim.fact_key is not None:
            stated[claim.turn_key].append((claim.fact_key, claim.body["quote"]))
    facts = memories.by_keys(space, (key for said in stated.values() for key, _ in said))
    for turn in turns:
        asked = words_in(turn.record.text, words)
        closest = turn.record.text[slice(*turn.best_span() or (0, None))]
        for key, quote in stated[turn.record.key]:
            matched = words_in(quote, asked) if asked else quote in closest or closest in quote
            # A corrected fact no longer says what its turn does.
            if matched and key in facts and not facts[key].corrected:
                yield facts[key], turn

"""Puts candidates in the order in which they get the budget, so that nothing is said twice. Pure."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from stratamem._pipeline.scenes.stage import scene_text
from stratamem._recall.candidates import Candidate
from stratamem._text.excerpts import words_in
from stratamem._text.terms import content_terms

_SHORT_TURN_CHARS = 400
_FILLER_CHARS = 40
# The answer is most often in the first few hits, and may be in a part of the turn that no fact took up.
_LEADING = 6
# For a request, a hit that scores less than this is only talk on a similar subject.
_STRONG = 0.5

Identity = tuple[str, int]


def interleave(ranked: Sequence[Candidate], standing: Sequence[Candidate]) -> list[Candidate]:
    """A preference is far from the request that it should shape, so it takes every second place whatever its score."""
    order = list(ranked)
    for number, candidate in enumerate(standing):
        place = 2 * number + 1
        same = next((index for index, other in enumerate(order) if other.identity == candidate.identity), None)
        if same is None or same > place:
            order.insert(place, candidate if same is None else order.pop(same))
    return order


def for_request(ranked: Sequence[Candidate], standing: Sequence[Candidate]) -> list[Candidate]:
    """Advice must respect the user's preferences, so these share the first places with strong hits alone."""
    hits = {candidate.identity: candidate for candidate in ranked}
    wanted = [hits.get(candidate.identity, candidate) for candidate in standing]
    for candidate in wanted:
        candidate.standing = True
    rest = [candidate for candidate in ranked if not candidate.standing]
    strong = sum(candidate.score >= _STRONG for candidate in rest)
    return [*interleave(rest[:strong], wanted), *rest[strong:]]


def scenes_last(order: Sequence[Candidate]) -> list[Candidate]:
    """A scene costs as much as several facts that match better, so one that does not lead gets only spare room."""
    return [*order[:_LEADING], *sorted(order[_LEADING:], key=lambda candidate: candidate.record.layer == "scene")]


def without_filler(order: Sequence[Candidate]) -> list[Candidate]:
    """An assistant's "Noted." ranks well beside a good match, and tells the reader nothing."""
    return [candidate for candidate in order if not _is_filler(candidate)]


def _is_filler(candidate: Candidate) -> bool:
    record = candidate.record
    if record.layer != "turn" or record.role != "assistant" or len(record.text) > _FILLER_CHARS:
        return False
    return (
        not candidate.parts.get("words")
        and len(content_terms(record.text)) < 2
        and not any(map(str.isdigit, record.text))
    )


def without_repeats(
    order: Sequence[Candidate], in_persona: Collection[Identity], words: Collection[str]
) -> Iterator[Candidate]:
    """Of a turn, its facts and their scene, keep what adds something. Lazy, since the budget ends most lists early."""
    facts_of_turn: defaultdict[tuple[str, str], list[Candidate]] = defaultdict(list)
    for candidate in order:
        if candidate.record.layer == "fact" and not candidate.record.written:
            for source in candidate.record.sources:
                facts_of_turn[candidate.user_id, source[0]].append(candidate)

    told: set[Identity] = set()
    given = 0
    for candidate in order:
        record, chosen = candidate.record, [candidate]
        if record.layer == "turn" and len(record.text) <= _SHORT_TURN_CHARS:
            facts = facts_of_turn[candidate.user_id, record.id]
            if _facts_will_do(candidate, facts, words, leading=given < _LEADING):
                chosen = facts
            else:
                told |= {f.identity for f in facts if _repeats(f, candidate) and f.identity not in in_persona}
        elif record.layer == "scene" and not _narrow(candidate, {*in_persona, *(c.identity for c in order)}):
            continue
        for one in chosen:
            if one.identity not in told:
                told.add(one.identity)
                given += 1
                yield one


def _narrow(scene: Candidate, shown: Collection[Identity]) -> bool:
    """Leave out of a scene the facts that are shown anyway. Returns whether any are left."""
    record = scene.record
    lines = [line for line in record.lines if (scene.user_id, line["key"]) not in shown]
    if len(lines) < len(record.lines):
        # Without the summary too, which may quote one of them.
        scene.body = scene_text(record.summary, lines)
    return bool(lines)


def _facts_will_do(turn: Candidate, facts: Sequence[Candidate], words: Iterable[str], *, leading: bool) -> bool:
    """Whether the facts say all that the turn does or, further down the list, all that the query asks of it."""
    if not facts or turn.outdated:
        return False
    text, said = turn.record.text, " ".join(fact.record.text for fact in facts)
    quotes = [fact.record.claim["quote"] for fact in facts]
    if not leading:
        if asked := words_in(text, words):
            return asked == words_in(said, asked)
        # It matches by meaning alone, so a fact must come from the passage that does.
        best = text[slice(*turn.best_span() or (0, None))]
        return any(quote in best or best in quote for quote in quotes)
    for quote in quotes:
        text = text.replace(quote, " ")
    untold = content_terms(text)
    return not untold or set(content_terms(said)).issuperset(untold)


def _repeats(fact: Candidate, turn: Candidate) -> bool:
    """Whether the fact was worded from this very turn, and nobody has corrected it since."""
    place = (fact.record.session_id, fact.record.position)
    return place == (turn.record.session_id, turn.record.position) and not fact.record.edited

"""Holds what the public API gives against the model. The numbers are those of the promises."""

import math

from tests.support.promises.model import markers_in


def check_stored(memory, space):
    """Also settles what the model had left in doubt."""
    items = {item.id: item for item in memory.memories(user_id=space.user_id, status="all")}
    _check_turns(items, space)
    _check_wordings(items, space)
    return items


def check_derived(memory, space, items):
    user = {"user_id": space.user_id}
    opened = [memory.get(item.id, **user) if item.layer == "fact" else item for item in items.values()]
    sessions = [memory.session(session_id=each.session_id, **user) for each in memory.sessions(**user)]
    personas = [memory.persona(**user), *memory.persona_versions(**user)]
    for part in (*opened, *sessions, *personas):
        _check_only(part, space.markers(held_too=bool(getattr(part, "held", None))))
        for source in getattr(part, "sources", ()):
            assert source.turn_id in space.turns, f"6: a source does not open: {part!r}"
            assert source.session_id == space.turns[source.turn_id].session_id
    for item in opened:
        named = {item.superseded_by, *item.maybe_changed_by}
        assert named <= {None, *items}, f"3: the id of a forgotten fact is left: {item!r}"
        if item.layer in ("fact", "scene") and item.id not in space.wordings:
            cited = {marker for source in item.sources for marker in space.turns[source.turn_id].markers}
            own = {marker for wording in space.wordings.values() for marker in wording.markers}
            assert item.sources, f"6: it cites nothing: {item!r}"
            assert markers_in(item.text) <= cited | own, f"6: its turns do not say so: {item!r}"


def check_graph(memory, space):
    entities = sorted(memory.entities(user_id=space.user_id), key=lambda entity: entity.name)
    for part in (*entities, *(memory.graph(each.name, user_id=space.user_id, hops=2) for each in entities[:1])):
        _check_only(part, space.markers(held_too=False))


def _check_only(part, allowed):
    strays = markers_in(part.model_dump_json()) - allowed
    assert not strays, f"2, 3: {strays} are forgotten, held, secret or another space's, and show in {part!r}"


def _check_turns(items, space):
    stored = {item.id: item for item in items.values() if item.layer == "turn"}
    extra = [item.text for item in stored.values() if item.id not in space.turns]
    assert not extra, f"1, 2, 3: stored twice, in the wrong space, or back from being forgotten: {extra}"
    space.doubt_replies({turn_id: markers_in(item.text) for turn_id, item in stored.items()})
    for turn_id, turn in list(space.turns.items()):
        found = markers_in(stored[turn_id].text) if turn_id in stored else set()
        turn.markers -= turn.doubtful - found
        turn.doubtful.clear()
        assert found == turn.markers, f"1, 3: {turn} is stored as {stored.get(turn_id)!r}"
        if turn_id in stored:
            assert (bool(stored[turn_id].held), stored[turn_id].expires_at) == (turn.held, turn.expires_at)
        else:
            del space.turns[turn_id]


def _check_wordings(items, space):
    for fact_id, wording in list(space.wordings.items()):
        if fact := items.get(fact_id):
            assert (fact.text, bool(fact.held)) == (wording.texts[-1], wording.held), f"1: {wording} is now {fact!r}"
            assert wording.is_note or fact.sources, f"6: it cites nothing: {fact!r}"
        else:
            sources = [space.turns[turn_id] for turn_id in wording.source_ids & space.turns.keys()]
            backed = any(turn.markers & turn.owed & wording.extracted for turn in sources)
            assert not (wording.is_note or backed), f"1: {wording} was lost"
            del space.wordings[fact_id]


def check_distilled(memory, space):
    """Once the pipeline has caught up."""
    facts = list(memory.memories(user_id=space.user_id, layer="fact", status="all"))
    cited = {(s.turn_id, marker) for fact in facts for s in fact.sources for marker in space.markers_of(fact)}
    for turn_id, turn in space.turns.items():
        missing = {marker for marker in turn.owed & turn.markers if (turn_id, marker) not in cited}
        assert turn.held or not missing, f"1: no fact has {missing} of {turn}"
        assert not any((turn_id, marker) in cited for marker in turn.aged), f"3: an aged fact of {turn} is back"
    for job_id in space.job_ids:
        assert memory.job(job_id, user_id=space.user_id).status == "done"


def check_recall(found, spaces, budget, *, without_vectors):
    by_user = {space.user_id: space for space in spaces}
    _check_only(found, {marker for space in spaces for marker in space.markers(held_too=False)})
    assert found.tokens <= budget, "4"
    assert ("vector" in found.degraded) == without_vectors, "5"
    for hit in found.hits:
        _check_only(hit, by_user[hit.user_id].markers(held_too=False))
        assert all(source.turn_id in by_user[hit.user_id].turns for source in hit.sources), f"6: {hit!r}"
        assert math.isclose(sum(hit.explain.values()), hit.score, abs_tol=1e-4), f"6: {hit!r}"
    if found.context:
        assert found.context.index("</memory>") == len(found.context) - len("</memory>"), f"7: {found.context}"
        assert "\n## zq" not in found.context.lower(), f"7: {found.context}"

"""The steps. A number picks among what exists at that moment, so a run does not depend on the store's random ids."""

import io
import sys
from contextlib import closing, suppress
from copy import deepcopy
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import note
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from stratamem import ConflictError, NotFoundError
from stratamem._lifecycle.retention import CleanUp
from stratamem._schemas.requests import CommitRequest, ItemRequest
from stratamem._store import lanes
from tests.support.promises.checks import check_derived, check_distilled, check_graph, check_recall, check_stored
from tests.support.promises.model import (
    ATTEMPT,
    CHATTER,
    SECRET,
    STATEMENTS,
    Message,
    Space,
    Wording,
    markers_in,
    new_markers,
)
from tests.support.promises.rig import LEASE_SECONDS, Rig

_SPACES = [("red", "ana"), ("red", "rui"), ("red", "team"), ("blue", "ana"), ("blue", "rui")]
_SESSIONS = ["s1", "s2"]
_DAY = timedelta(days=1)
# One seed a step makes all of its choices. Hypothesis's own draws favour the simplest, which would repeat one step.
step = rule(dice=st.randoms(use_true_random=True))


class Promises(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.rig = Rig()
        self.spaces = [Space(*names) for names in _SPACES]
        self.markers = new_markers()
        self.statements, self.requests, self.notes = [], [], []
        self.checked = set()
        self.steps = 0

    def teardown(self):
        with closing(self.rig):
            if sys.exception() is None:
                self.catch_up(None)
                self.the_spaces_hold_what_the_model_does()

    def tell(self, *words):
        """Printed if the run fails, since a step's seed says little."""
        self.steps += 1
        note(" ".join(["   ", "#", *map(str, words)]))

    def pick(self, dice):
        [space] = dice.choices(self.spaces, weights=[1 + len(space.turns) for space in self.spaces])
        return self.enter(space)

    def enter(self, space):
        self.tell("in", space.tenant, space.user_id)
        return space, self.rig.memory(space.tenant), {"user_id": space.user_id}

    def items(self, space, layer=None, **filters):
        memory = self.rig.memory(space.tenant)
        return list(memory.memories(user_id=space.user_id, layer=layer, status="all", **filters))

    def neighbours(self, space):
        return [other for other in self.spaces if other.tenant == space.tenant and other is not space]

    def statement(self, dice):
        self.statements.append(dice.choice(STATEMENTS).format(next(self.markers).title()))
        return self.statements[-1]

    def message(self, dice, *, with_id):
        repeats = dice.sample(self.statements[-8:], 1) if self.statements and dice.random() < 0.3 else []
        stated = repeats + [self.statement(dice) for _ in range(dice.choice([0, 1, 1, 1, 2]))]
        chats = len(stated) == len(repeats) or dice.random() < 0.3
        said = stated + [dice.choice(CHATTER).format(next(self.markers))] * chats
        unsafe = [ATTEMPT] * (dice.random() < 0.15) + [SECRET.format(next(self.markers))] * (dice.random() < 0.15)
        role = "user" if dice.random() < 0.85 else "assistant"
        return Message(
            content=" ".join(said + unsafe),
            role=role,
            name=dice.choice([None, None, "Bea", "BEA", "Caio"]),
            id=f"m{self.steps}-{dice.getrandbits(32)}" if with_id else None,
            at=dice.choice([None, None, self.rig.now() - 3 * _DAY, self.rig.now() - 40 * _DAY]),
            markers=frozenset(markers_in(" ".join(said))),
            stated=frozenset(markers_in(" ".join(stated)) if role == "user" else ()),
        )

    def expiry(self, dice):
        return self.rig.now() + dice.choice([1, 20]) * _DAY if dice.random() < 0.2 else None

    @initialize(dice=st.randoms(use_true_random=True))
    def begin_with_some_facts(self, dice):
        for _ in range(5):
            self.add(dice)
        self.forget_what_a_run_has_read(dice)
        # A short run would seldom come to these by chance.
        stories = [self.correct_a_detail, self.forget_what_a_reply_repeats, self.age_and_merge]
        for story in (*dice.sample(stories, 2), self.forget_and_export_and_import):
            self.the_spaces_hold_what_the_model_does()
            story(dice)

    @invariant()
    def the_spaces_hold_what_the_model_does(self):
        for space in self.spaces:
            memory, state = self.rig.memory(space.tenant), self.rig.state_of(space)
            items = check_stored(memory, space)
            if state not in self.checked:
                self.checked.add(state)
                check_derived(memory, space, items)
        left = self.rig.markers_on_disk().difference(*(space.markers(held_too=True) for space in self.spaces))
        assert not left, f"3: {left} are forgotten or secret, and still in the data folder"

    @step
    def add(self, dice):
        space, memory, user = self.pick(dice)
        with_id, session_id = dice.random() < 0.5, dice.choice(_SESSIONS)
        new = [self.message(dice, with_id=with_id) for _ in range(dice.randint(1, 3))]
        mode, expires_at = dice.choice(["append", "transcript"]), self.expiry(dice)
        messages = [*space.transcripts[session_id], *new] if mode == "transcript" else new
        key = f"key-{self.steps}" if dice.random() < 0.4 else None
        request = {"session_id": session_id, "mode": mode, "expires_at": expires_at, "idempotency_key": key}
        self.tell("add", request, len(messages), [message.as_sent() for message in new])
        earlier = [message.as_sent(None if key else dice) for message in messages[: -len(new)]]
        added = memory.add([*earlier, *(message.as_sent() for message in new)], **request, **user)
        assert added.stored == len(new), "1, 3: an earlier message was stored again, or a new one was not"
        for turn_id, message in zip(added.turn_ids[-len(new) :], new, strict=True):
            space.store(turn_id, message, session_id, self.rig.now(), expires_at)
        space.job_ids.append(added.job_id)
        self.requests.append((space, messages, request))
        self.check_found(space, new[-1])

    def say(self, space, session_id, *parts):
        """Each part is a role and a text, all of whose markers a user states. Returns the turns' ids."""
        messages = []
        for role, text in parts:
            markers = frozenset(markers_in(text))
            messages.append(Message(text, role, None, None, None, markers, markers if role == "user" else frozenset()))
        self.tell("say", session_id, parts)
        sent = [message.as_sent() for message in messages]
        added = self.rig.memory(space.tenant).add(sent, session_id=session_id, user_id=space.user_id)
        for turn_id, message in zip(added.turn_ids, messages, strict=True):
            space.store(turn_id, message, session_id, self.rig.now(), None)
        return added.turn_ids

    def fact_with(self, space, marker):
        [fact] = [fact for fact in self.items(space, "fact") if marker in markers_in(fact.text)]
        return fact

    @step
    def add_and_distil(self, dice):
        self.add(dice)
        self.catch_up(dice)

    def check_found(self, space, message):
        if ATTEMPT not in message.content:
            memory, word = self.rig.memory(space.tenant), max(message.markers)
            found = memory.recall(word, user_id=space.user_id, layers=["turn"], budget=4000)
            assert word in markers_in(found.context), "1: the next request does not recall it"

    @step
    def retry(self, dice):
        """To the space that took the request or, by ids or as a transcript, to one that it was merged into."""
        for first, messages, request in dice.sample(self.requests, min(3, len(self.requests))):
            recognisable = request["mode"] == "transcript" or all(message.id for message in messages)
            for space in self.spaces:
                keyed = space is first and request["idempotency_key"]
                if keyed or (recognisable and space.known.issuperset(messages)):
                    _, memory, user = self.enter(space)
                    self.tell("retry", request, [message.content for message in messages])
                    again = request if keyed else request | {"idempotency_key": None}
                    memory.add([message.as_sent() for message in messages], **again, **user)

    @step
    def resend(self, dice):
        self.resend_transcripts(dice, self.pick(dice)[0])

    def resend_transcripts(self, dice, space):
        for session_id, messages in space.transcripts.items():
            if sent := [message.as_sent(dice) for message in messages]:
                self.tell("resend", session_id, sent)
                request = {"session_id": session_id, "mode": "transcript", "user_id": space.user_id}
                assert self.rig.memory(space.tenant).add(sent, **request).stored == 0, "1, 3: it was stored again"

    @step
    def export_and_import(self, dice):
        """Into a new or a used space of either tenant, which is then sent the transcripts, checked and erased."""
        source, memory, user = self.pick(dice)
        if not source.turns:
            return
        memory.export_space(archive := io.BytesIO(), **user)
        source.archive = archive.getvalue()
        copy = replace(deepcopy(source), tenant=dice.choice(["red", "blue"]), user_id=f"copy{self.steps}", job_ids=[])
        _, memory, user = self.enter(copy)
        if dice.random() < 0.5:
            self.say(copy, "s3", ("user", f"I love {next(self.markers).title()}."))
        memory.import_space(io.BytesIO(source.archive), **user)
        for session_id in copy.joined:
            # An archive has no words of what was forgotten, so of joined conversations only ids and times tell it.
            copy.transcripts[session_id] = [each for each in copy.transcripts[session_id] if each.id or each.at]
        self.resend_transcripts(dice, copy)
        self.rig.catch_up()
        check_derived(memory, copy, check_stored(memory, copy))
        check_distilled(memory, copy)
        memory.forget(everything=True, **user)

    @step
    def import_an_old_archive(self, dice):
        """Its own space has all of it, or has forgotten it since."""
        for space in _one(dice, [space for space in self.spaces if space.archive]):
            _, memory, user = self.enter(space)
            self.tell("import its old archive")
            space.job_ids.append(memory.import_space(io.BytesIO(space.archive), **user).job.id)

    @step
    def forget_and_export_and_import(self, dice):
        forgets = [self.forget_fact, self.forget_turn, self.forget_many]
        for action in (
            *dice.sample(forgets, 2),
            self.export_and_import,
            dice.choice(forgets),
            self.import_an_old_archive,
        ):
            action(dice)
            self.the_spaces_hold_what_the_model_does()

    @step
    def write_note(self, dice):
        space, memory, user = self.pick(dice)
        held = dice.random() < 0.2
        text = self.statement(dice) + f" {ATTEMPT}" * held
        request = {"session_id": dice.choice([None, *_SESSIONS]), "expires_at": self.expiry(dice)}
        request["idempotency_key"] = f"key-{self.steps}"
        self.tell("write", text, request)
        secret = f" {SECRET.format(next(self.markers))}" * (dice.random() < 0.2)
        note = memory.write(text + secret, **request, **user)
        assert markers_in(note.text) == markers_in(text)
        space.wordings[note.id] = Wording([note.text], is_note=True, held=held)
        self.notes.append((space, text + secret, request))

    @step
    def retry_note(self, dice):
        for space, text, request in dice.sample(self.notes, min(2, len(self.notes))):
            _, memory, user = self.enter(space)
            self.tell("retry the note", text)
            # The answer for a note that has been forgotten since.
            with suppress(ConflictError):
                assert memory.write(text, **request, **user).id in space.wordings, "1, 3: it was written again"

    @step
    def edit(self, dice):
        space, memory, user = self.pick(dice)
        for fact in _one(dice, self.items(space, "fact")):
            # Beside a detail that is forgotten, a new marker would pass for a misspelling of it.
            text = self.statement(dice) if dice.random() < 0.7 and "drives" not in fact.text else None
            changes = {"text": text, "tags": ["checked"], "expires_at": self.expiry(dice)}
            self.tell("edit", fact.text, changes)
            memory.update(fact.id, **changes, **user)
            if text:
                extracted, sources = markers_in(fact.text), {source.turn_id for source in fact.sources}
                space.wordings.setdefault(fact.id, Wording([], False, False, extracted, sources)).texts.append(text)

    @step
    def correct_a_detail(self, dice):
        """The correction brings no marker of its own, so it may show only those of the turns that are left."""
        space, memory, user = self.pick(dice)
        make, detail = next(self.markers), next(self.markers)
        self.say(space, "s1", ("user", f"I drive a {make.title()}."))
        [turn_id] = self.say(space, "s2", ("user", f"I drive a {detail} {make.title()}."))
        self.catch_up(dice)
        fact = self.fact_with(space, detail)
        changes = [{"text": f"{fact.text[:-1]} to school."}, {"kind": "constraint"}, {"summary": detail}]
        for change in dice.sample([*changes, {"text": fact.text}], dice.randint(1, 3)):
            self.tell("correct", fact.text, change)
            memory.update(fact.id, **change, **user)
        if dice.random() < 0.6:
            self.tell("forget the detail's turn")
            memory.delete(turn_id, **user)
            del space.turns[turn_id]

    @step
    def forget_what_a_reply_repeats(self, dice):
        space, memory, user = self.pick(dice)
        said, other = next(self.markers), next(self.markers)
        talk = ("user", f"I love {said.title()}."), ("assistant", f"So {said} it is. Ask about {other}.")
        turn_id, reply_id = self.say(space, dice.choice(_SESSIONS), *talk)
        if by_fact := dice.random() < 0.5:
            self.catch_up(dice)
        self.tell("forget it; by its fact:", by_fact)
        memory.delete(self.fact_with(space, said).id if by_fact else turn_id, **user)
        del space.turns[turn_id]
        assert markers_in(memory.get(reply_id, **user).text) == {other}, "3: the reply repeats it, or lost more"

    @step
    def change_expiry(self, dice):
        space, memory, user = self.pick(dice)
        for turn in _one(dice, self.items(space, "turn")):
            moment = space.turns[turn.id].expires_at = dice.choice([None, self.rig.now() + _DAY])
            self.tell("expire", turn.text, moment)
            memory.update(turn.id, expires_at=moment or "never", **user)

    @step
    def release(self, dice):
        space, _, user = self.pick(dice)
        for item in _one(dice, self.items(space, held=True)):
            self.tell("release", item.text)
            job = self.rig.engine.backend(space.tenant).release(ItemRequest(id=item.id, **user))
            (space.turns.get(item.id) or space.wordings[item.id]).held = False
            space.job_ids.append(job.id)

    @step
    def commit_session(self, dice):
        space, memory, user = self.pick(dice)
        for session in _one(dice, list(memory.sessions(**user))):
            self.tell("commit", session.session_id)
            job = self.rig.engine.backend(space.tenant).commit(CommitRequest(session_id=session.session_id, **user))
            space.job_ids.append(job.id)
            self.run_stages(dice)

    @step
    def forget_turn(self, dice):
        space, memory, user = self.pick(dice)
        for turn in _one(dice, self.items(space, "turn")):
            self.tell("forget the turn", turn.text)
            memory.delete(turn.id, **user)
            del space.turns[turn.id]

    @step
    def forget_fact(self, dice):
        space, memory, user = self.pick(dice)
        for fact in _one(dice, self.items(space, "fact")):
            self.tell("forget the fact", fact.text)
            memory.delete(fact.id, **user)
            space.forget_fact(fact)

    @step
    def forget_scene_or_persona(self, dice):
        space, memory, user = self.pick(dice)
        for view in _one(dice, self.items(space, dice.choice(["scene", "scene", "persona"]))):
            facts = self.items(space, "fact")
            self.tell("forget", view.text)
            memory.delete(view.id, **user)
            left = {fact.id for fact in self.items(space, "fact")}
            gone = [fact for fact in facts if fact.id not in left]
            shown = {fact.text for fact in facts if fact.status == "active" and fact.text in view.text}
            assert shown <= {fact.text for fact in gone}, "3: a fact that it showed is left"
            for fact in gone:
                space.forget_fact(fact)

    @step
    def forget_many(self, dice):
        space, memory, user = self.pick(dice)
        session_id, how = dice.choice(_SESSIONS), dice.choice(["session", "session", "bea", "bea", "everything"])
        self.tell("forget", how, session_id)
        if how == "session":
            for fact in self.items(space, "fact"):
                if fact.kind == "note" and fact.session_id == session_id:
                    space.forget_fact(fact)
            memory.forget(session_id=session_id, **user)
            space.forget_turns(lambda turn: turn.session_id == session_id)
        elif how == "everything":
            memory.forget(everything=True, **user)
            space.forget_everything()
        else:
            memory.forget(speaker=how, **user)
            space.forget_turns(lambda turn: turn.message.name in ("Bea", "BEA"))

    @step
    def merge(self, dice):
        self.merge_away(dice, *self.pick(dice))

    def merge_away(self, dice, source, memory, user):
        target, *_ = self.enter(dice.choice(self.neighbours(source)))
        self.tell("merge")
        target.job_ids.append(memory.merge(into=target.user_id, **user).id)
        source.merge_into(target)
        self.notes = [note for note in self.notes if note[0] is not source]

    @step
    def forget_and_merge_and_retry(self, dice):
        for action in (self.forget_fact, self.forget_turn, self.merge, self.merge, self.retry):
            action(dice)
            self.the_spaces_hold_what_the_model_does()

    @step
    def delete_tenant(self, dice):
        tenant = dice.choice(["blue", "blue", "blue", "red"])
        self.tell("delete", tenant)
        self.rig.admin.set_tenant(tenant)
        self.rig.admin.delete_tenant(tenant)
        assert tenant not in self.rig.admin.tenants()
        for space in self.spaces:
            if space.tenant == tenant:
                space.forget_everything()
                space.job_ids.clear()
                space.archive = None
        # Its keys are revoked, so no client of it can send a request again.
        self.requests = [request for request in self.requests if request[0].tenant != tenant]

    @step
    def clean_up(self, dice):
        self.rig.pass_time(dice.choice([0, 2, 30]) * 86_400)
        policy = {name: dice.choice([None, None, 10]) for name in ("turn_days", "fact_days", "scene_days")}
        policy |= {"persona_days": dice.choice([None, 10]), "keep_facts": dice.random() < 0.7}
        self.apply(policy)

    def apply(self, policy):
        self.tell("clean up at", self.rig.now(), policy)
        self.rig.admin.set_tenant("red", retention=policy)
        for space in self.spaces:
            space.age(self.items(space), self.rig.now(), policy if space.tenant == "red" else {})
            # Those that have ended may be pruned.
            space.job_ids.clear()
        CleanUp(self.rig.engine).run()

    @step
    def age_and_merge(self, dice):
        entered = self.enter(dice.choice([space for space in self.spaces if space.tenant == "red"]))
        self.say(entered[0], "s1", ("user", f"I love {next(self.markers).title()}."))
        self.catch_up(dice)
        self.rig.pass_time(11 * 86_400)
        self.apply({"turn_days": None, "fact_days": 10, "scene_days": None, "persona_days": None, "keep_facts": True})
        self.the_spaces_hold_what_the_model_does()
        self.merge_away(dice, *entered)
        self.catch_up(dice)

    @step
    def run_stages(self, dice):
        for _ in range(dice.randint(1, 6)):
            for lane in _one(dice, self.rig.due()):
                self.tell("run", lane)
                self.rig.run(*lane)

    @step
    def overtake_a_run(self, dice):
        """Runs read, something else happens, and then they commit."""
        self.add(dice)
        self.run_stages(dice)
        self.pause_runs(dice)
        others = [self.forget_turn, self.forget_fact, self.forget_many, self.edit, self.release, self.merge]
        for _ in range(2):
            self.the_spaces_hold_what_the_model_does()
            dice.choice([*others, self.clean_up, self.write_note, self.catch_up])(dice)
        self.the_spaces_hold_what_the_model_does()
        self.commit_late(dice)

    @step
    def forget_what_a_run_has_read(self, dice):
        self.add(dice)
        space, memory, user = self.enter(self.requests[-1][0])
        for _ in range(dice.randrange(4)):
            for lane in self.rig.due():
                self.rig.run(*lane)
        self.pause_runs(dice)
        for turn_id in list(space.turns)[-2:]:
            self.tell("forget", space.turns.pop(turn_id).message.content)
            memory.delete(turn_id, **user)
        self.commit_late(dice)
        self.catch_up(dice)

    @step
    def pause_runs(self, dice):
        if dice.random() < 0.3:
            self.rig.pass_time(LEASE_SECONDS + 1)
        for lane in self.rig.due():
            self.tell("begin", lane)
            self.rig.begin(*lane)

    @step
    def commit_late(self, dice):
        self.tell("commit the paused runs")
        while self.rig.paused:
            self.rig.commit(dice.randrange(len(self.rig.paused)))

    @step
    def catch_up(self, dice):
        self.tell("catch up")
        self.the_spaces_hold_what_the_model_does()
        self.rig.catch_up()
        for space in self.spaces:
            check_distilled(self.rig.memory(space.tenant), space)

    @step
    def crash(self, dice):
        self.tell("reopen; killed:", killed := dice.random() < 0.7)
        self.pause_runs(dice)
        self.rig.reopen(killed=killed)
        self.checked.clear()
        self.recall(dice)

    @step
    def rebuild_indexes(self, dice):
        engine = self.rig.engine
        self.tell("rebuild")
        for space_id in range(1, len(_SPACES) + 1):
            if (loaded := engine.indexes.held(space_id)) and dice.random() < 0.5:
                loaded.rebuild()
            else:
                engine.indexes.drop(space_id)
        lanes.wake_stale(engine.store.database, "index", "another model")
        self.recall(dice)

    @step
    def switch_the_model(self, dice):
        self.rig.set_model(up=not self.rig.model_is_up)
        self.tell("the model is up:", self.rig.model_is_up)
        self.recall(dice)

    @step
    def recall(self, dice):
        space, memory, user = self.pick(dice)
        for _ in range(3):
            also = [other for other in self.neighbours(space) if dice.random() < 0.3]
            query = " ".join(dice.sample(self.statements, min(4, len(self.statements)))) or "anything"
            budget = dice.choice([dice.randrange(60), dice.randrange(400), 4000])
            strategy = dice.choice(["hybrid", "keyword", "embedding"])
            options = {"limit": dice.choice([None, 3]), "as_of": dice.choice([None, None, self.rig.now() - _DAY])}
            options |= {"budget": budget, "strategy": strategy, "also": [other.user_id for other in also]}
            self.tell("recall", query, options)
            found = memory.recall(query, explain=True, **options, **user)
            without_vectors = strategy != "keyword" and not self.rig.model_is_up
            check_recall(found, [space, *also], budget, without_vectors=without_vectors)
        check_graph(memory, space)
        for turn in _one(dice, [turn for turn in space.turns.values() if turn.markers == turn.message.markers]):
            self.check_found(space, turn.message)

    @step
    def ask_for_anothers(self, dice):
        owner, *_ = self.pick(dice)
        _, memory, user = self.enter(dice.choice([space for space in self.spaces if space is not owner]))
        calls = [(call, turn_id) for turn_id in list(owner.turns)[-2:] for call in (memory.get, memory.delete)]
        for call, name in (*calls, *((memory.job, job_id) for job_id in owner.job_ids[-2:])):
            with pytest.raises(NotFoundError):
                call(name, **user)


def _one(dice, things):
    return [dice.choice(things)] if things else []

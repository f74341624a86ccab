"""Keys, users, the audit log and deleting a tenant."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from stratamem import ConflictError, InvalidInputError, NotFoundError
from tests.support.helpers import everything_readable, fact_about, files_holding, listed, said, texts


def test_a_key_is_shown_once_and_listed_without_its_secret(admin, memory, deployment):
    tenant, until = memory.tenant().name, datetime.now(UTC) + timedelta(days=1)
    made = admin.create_key(tenant, access="read", name="web", user_id="ana", teams=["sales"], expires_at=until)
    assert made.secret.startswith(made.id)
    assert made.secret not in repr(made)
    assert (made.tenant, made.access, made.user_id, made.teams) == (tenant, "read", "ana", ["sales"])
    assert (made.status, made.expires_at) == ("active", until)
    assert made.model_copy(update={"secret": None}) in list(admin.keys(tenant))
    assert files_holding(deployment.logs, made.secret) == []


def test_rotating_keeps_the_scope_and_ends_the_old_key(admin, memory):
    tenant = memory.tenant().name
    first = admin.create_key(tenant, user_id="ana", teams=["sales"], read_teams=["rules"], name="phone")
    second = admin.rotate_key(first.id)
    third = admin.rotate_key(second.id, grace_seconds=3600)
    keys = {key.id: key for key in admin.keys(tenant)}
    assert [keys[key.id].status for key in (first, second, third)] == ["revoked", "active", "active"]
    assert timedelta(minutes=55) < keys[second.id].expires_at - datetime.now(UTC) <= timedelta(hours=1)
    assert (third.user_id, third.teams, third.name, third.expires_at) == ("ana", ["sales"], "phone", None)
    assert third.read_teams == ["rules"]
    with pytest.raises(ConflictError, match="revoked"):
        admin.rotate_key(first.id)
    with pytest.raises(ConflictError, match="rotated already"):
        admin.rotate_key(second.id)
    assert admin.revoke_key(third.id).revoked_at == admin.revoke_key(third.id).revoked_at is not None
    with pytest.raises(NotFoundError):
        admin.revoke_key("smk_unknown0")


@pytest.mark.parametrize(
    ("scope", "cause"),
    [
        ({"access": "admin"}, "tenant: is needed"),
        ({"tenant": "t", "access": "operator"}, "belongs to no tenant"),
        ({"tenant": "t", "teams": ["sales"]}, "teams: need a user_id"),
        ({"tenant": "t", "read_teams": ["sales"]}, "read_teams: need a user_id"),
        ({"tenant": "t", "user_id": "ana", "read_teams": ["ana"]}, "read_teams: must name neither"),
        ({"tenant": "t", "user_id": "ana", "teams": ["hr"], "read_teams": ["hr"]}, "read_teams: must name neither"),
        ({"tenant": "t", "access": "admin", "user_id": "ana"}, "cannot be bound"),
        ({"tenant": "t", "expires_at": "2001-01-01"}, "must be in the future"),
    ],
)
def test_a_key_that_makes_no_sense_is_refused(admin, scope, cause):
    with pytest.raises(InvalidInputError, match=cause):
        admin.create_key(**scope)


def test_users_and_sessions_are_listed_with_their_counts(open_tenant):
    memory = open_tenant()
    open_tenant("other").add("Hello.", user_id="stranger")
    memory.add([said("Hi.", "2025-03-01T10:00Z"), said("Bye.", "2025-03-02T10:00Z")], user_id="ana", session_id="b")
    memory.add("I live in Porto.", user_id="ana", session_id="a", wait=True)
    memory.write("Stand-up is at nine.", user_id="team")
    memory.add("Hello.", user_id="gone")
    memory.forget(user_id="gone", everything=True)

    counts = {user.user_id: (user.memories["turn"], user.memories["fact"]) for user in memory.users()}
    assert counts == {"ana": (3, 1), "team": (0, 1)}
    assert [job.turns for job in memory.jobs(user_id="ana", status="recent")] == [1, 2]
    first, second = memory.sessions(user_id="ana")
    assert (first.session_id, second.session_id, second.turn_count) == ("a", "b", 2)
    assert (second.first_at.day, second.last_at.day) == (1, 2)


def test_a_tenant_has_limits_of_its_own_until_they_are_cleared(admin, memory):
    memory.add("I live in Porto.", user_id="ana", wait=True)
    tenant = memory.tenant().name
    usual = admin.tenant(tenant)
    assert (usual.users, usual.memories["turn"], usual.backlog_turns) == (1, 1, 0)
    admin.set_tenant(tenant, limits={"llm_tokens_per_month": 500}, retention={"fact_days": 9000})
    own = admin.set_tenant(tenant, limits={"backlog_turns": 70})
    assert own.limits == {**usual.limits, "llm_tokens_per_month": 500, "backlog_turns": 70}
    assert own.retention["fact_days"] == 9000
    assert admin.set_tenant(tenant, limits={"backlog_turns": None, "llm_tokens_per_month": None}).limits == usual.limits
    assert tenant in admin.tenants()
    with pytest.raises(InvalidInputError, match=r"limits\.speed: is not a known field"):
        admin.set_tenant(tenant, limits={"speed": 1})


def test_the_audit_log_says_who_changed_what_and_holds_no_text(admin, memory):
    tenant = memory.tenant().name
    memory.add([said("I live in Quillfern.", name="Zebedee")], user_id="ana", session_id="s1", wait=True)
    fact = fact_about(memory, "Quillfern")
    memory.update(fact.id, user_id="ana", text="Zebedee lives in Quillfern Cross.")
    for _ in range(2):
        memory.write("Quillfern has a mill.", user_id="ana", id="mill")
    memory.delete("mill", user_id="ana")
    memory.forget(user_id="ana", speaker="Zebedee")
    memory.update_tenant(extraction_instructions="Only Quillfern.")

    entries = list(admin.audit(tenant, user_id="ana"))[::-1]
    assert [(entry.action, entry.target) for entry in entries] == [
        ("update", fact.id),
        ("write", "mill"),
        ("forget.memory", "mill"),
        ("forget.speaker", None),
    ]
    assert (entries[0].details, entries[2].details) == ({"fields": ["text"]}, {"fact": 1})
    [actor] = {entry.actor for entry in entries}
    assert actor in {key.id for key in admin.keys(tenant)} or (actor, list(admin.keys(tenant))) == ("local", [])
    whole = str(list(admin.audit(tenant)))
    assert "tenant.update" in whole
    assert "Quillfern" not in whole
    assert "Zebedee" not in whole


def test_an_erased_user_leaves_the_log_but_the_erasure_can_still_be_shown(admin, memory):
    tenant = memory.tenant().name
    memory.write("Hello.", user_id="ana@example.com", id="anas-divorce")
    admin.revoke_key(admin.create_key(tenant, user_id="ana@example.com", name="divorce lawyer").id)
    memory.forget(user_id="ana@example.com", everything=True)
    assert [entry.action for entry in admin.audit(tenant, user_id="ana@example.com")] == ["forget.everything", "write"]
    assert list(admin.audit(tenant, user_id="someone-else")) == []
    whole = str([*admin.audit(tenant), *admin.keys(tenant)])
    assert "ana@" not in whole
    assert "divorce" not in whole


def test_deleting_a_tenant_takes_all_of_it_and_nothing_else(admin, open_tenant, deployment):
    doomed, other = open_tenant("doomed"), open_tenant("other")
    tenant, kept = doomed.tenant().name, other.tenant().name
    transcript = [said("I live in Wrenmarsh.", id="m1")]
    doomed.add(transcript, user_id="ana", wait=True)
    doomed.write("Wrenmarsh has a mill.", user_id="team")
    doomed.update_tenant(extraction_instructions="Only Wrenmarsh.")
    admin.create_key(tenant, user_id="ana")
    other.add("I live in Porto.", user_id="ana", wait=True)

    removed = admin.delete_tenant(tenant).removed

    assert (removed["turn"], removed["fact"]) == (1, 2)
    assert {tenant, kept} & set(admin.tenants()) == {kept}
    assert list(admin.keys(tenant)) == []
    assert [entry.action for entry in admin.audit(tenant)] == ["tenant.delete"]
    assert texts(other, "turn") == ["I live in Porto."]
    assert files_holding(deployment.logs, "Wrenmarsh") == []
    for call in (admin.tenant, admin.delete_tenant):
        with pytest.raises(NotFoundError):
            call(tenant)
    again = open_tenant("doomed")
    assert again.tenant().extraction_instructions == ""
    assert again.add([*transcript, "Hello."], user_id="ana").stored == 1
    assert "Wrenmarsh" not in everything_readable(again, "Where do I live?")
    assert [user.user_id for user in again.users()] == ["ana"]


def test_erasing_a_speaker_takes_their_words_and_facts_from_a_team(memory):
    talk = [
        said("I am allergic to quillfern.", name="Ana Reis", id="1"),
        said("I live in Porto.", name="Ben", id="2"),
        said("I work at Wrenmarsh Labs.", name="ana reis", id="3"),
    ]
    memory.add(talk, user_id="team", session_id="s1", wait=True)
    memory.commit(user_id="team", session_id="s1")

    assert memory.forget(user_id="team", speaker="ANA REIS").removed["turn"] == 2
    assert memory.add(talk, user_id="team", session_id="s1", wait=True).stored == 0
    readable = everything_readable(memory, "Who is allergic, and who works where?", "team").lower()
    assert not [word for word in ("quillfern", "wrenmarsh", "reis") if word in readable]
    assert fact_about(memory, "Porto", "team").speaker == "Ben"


@pytest.mark.parametrize("target", [{"speaker": "Ana"}, {"session_id": "s1"}, {"everything": True}])
def test_an_erasure_holds_while_others_write_and_resend(memory, target):
    old = [said(f"I keep quillfern bees in hive {number}.", name="Ana", id=f"m{number}") for number in range(12)]
    memory.add(old, user_id="ana", session_id="s1")
    stop = threading.Event()

    def keep_writing():
        while not stop.is_set():
            memory.add(old, user_id="ana", session_id="s1")
            memory.add([said("I like tea.", name="Ben")], user_id="ana", session_id="s2")

    with ThreadPoolExecutor(2) as pool:
        writers = [pool.submit(keep_writing) for _ in range(2)]
        try:
            memory.forget(user_id="ana", **target)
            assert "quillfern" not in str(listed(memory, status="all"))
        finally:
            stop.set()
    for writer in writers:
        writer.result()
    memory.add([said("I like tea.", name="Ben")], user_id="ana", session_id="s2", wait=True)
    assert "quillfern" not in everything_readable(memory, "bees")

"""The short chaos benchmark, and proof that its checks can fail."""

from dataclasses import replace

import pytest

from benchmarks.chaos.checks import Account, Document, check_index, check_listing, check_text
from benchmarks.chaos.faults import FAULTS
from benchmarks.chaos.run import SHORT, run
from benchmarks.chaos.workload import Add, Forget, marker, markers_in, owner_of, plan
from scripts.local_cluster.cluster import Cluster
from stratamem import Memory


def kinds(findings):
    return {finding.kind for finding in findings}


@pytest.mark.timeout(SHORT.limit + 300)
def test_nothing_is_lost_duplicated_leaked_or_resurrected_under_every_fault(servers, tmp_path):
    with Cluster(tmp_path, search=servers.search) as cluster:
        outcome = run(cluster, SHORT, seed=1)
    outcome.show()
    assert outcome.findings == set()
    assert outcome.counts["turns acknowledged"] == SHORT.turns
    for name in ("users forgotten", "sessions forgotten", "facts read back", *(f"faults: {one}" for one in FAULTS)):
        assert outcome.counts[name], name


@pytest.mark.timeout(SHORT.limit + 300)
@pytest.mark.long
def test_without_the_sweep_the_work_never_ends(servers, tmp_path):
    with Cluster(tmp_path, {"STRATAMEM_CLUSTER__SWEEP_SECONDS": "0"}, search=servers.search) as cluster:
        outcome = run(cluster, replace(SHORT, turns=200, users=4, tenants=1, rounds=0, patience=15), seed=1)
    assert outcome.counts["turns acknowledged"] == 200
    assert any("jobs are open" in finding.what for finding in outcome.findings)


def test_a_plan_has_its_size_and_depends_on_its_seed_alone():
    users = plan(20_000, 200, 20, seed=1)
    assert users == plan(20_000, 200, 20, seed=1) != plan(20_000, 200, 20, seed=2)
    assert len({(user.tenant, user.id) for user in users}) == 200
    assert len({user.tenant for user in users}) == 20
    turns = [(user, turn) for user in users for step in user.steps if isinstance(step, Add) for turn in step.turns]
    assert len(turns) == 20_000
    assert all([owner_of(word) for word in markers_in(turn.text)] == [user.number] for user, turn in turns)


@pytest.fixture(scope="module")
def played():
    """A user who forgets a session, on a healthy engine: the account, the listing, and that before the forget."""
    account = Account(plan(1200, 12, 1, seed=1)[6])
    with Memory(settings={"embedding": {"enabled": False}}) as memory:
        for step in account.user.steps:
            if isinstance(step, Forget):
                before = list(memory.memories(user_id="ana", status="all"))
                memory.forget(user_id="ana", session_id=step.session)
                account.forget(step.session)
            else:
                messages = [{"id": turn.id, "role": turn.role, "content": turn.text} for turn in step.turns]
                added = memory.add(messages, user_id="ana", session_id=step.turns[0].session, wait=True)
                account.acknowledge(step.turns, added.job_id)
        return account, list(memory.memories(user_id="ana", status="all")), before


def test_a_healthy_listing_has_no_findings(played):
    account, items, _ = played
    assert list(check_listing(account, items)) == []


@pytest.mark.parametrize("layer", ["turn", "fact"])
def test_the_checks_report_each_kind_in_a_listing(played, layer):
    account, items, before = played
    item = next(item for item in items if item.layer == layer)
    foreign = item.model_copy(update={"text": f"User loves {marker(7, 0)}."})
    forgotten = next(item for item in before if item.layer == layer and markers_in(item.text) & account.gone)
    assert kinds(check_listing(account, [other for other in items if other is not item])) == {"lost"}
    assert kinds(check_listing(account, [*items, item])) == {"duplicated"}
    assert kinds(check_listing(account, [*items, foreign])) == {"leaked"}
    assert kinds(check_listing(account, [*items, forgotten])) == {"resurrected"}


@pytest.mark.parametrize(("copies", "kind"), [(0, "lost"), (2, "duplicated")])
def test_a_fact_must_have_exactly_its_sources(played, copies, kind):
    account, items, _ = played
    fact = next(item for item in items if item.layer == "fact")
    changed = fact.model_copy(update={"sources": fact.sources * copies, "source_count": fact.source_count * copies})
    assert kinds(check_listing(account, [changed if item is fact else item for item in items])) == {kind}


def test_a_marker_is_seen_in_any_case(played):
    account, _, _ = played
    assert kinds(check_text(account.user, account.gone, f"## {min(account.gone).title()}", "live")) == {"resurrected"}


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        ([("1:5", 1, 5)], set()),
        ([], {"lost"}),
        ([("1:5", 1, 5), ("1:5", 1, 5)], {"duplicated"}),
        ([("1:5", 1, 5), ("2:5", 1, 5)], {"leaked"}),
        ([("1:5", 1, 5), ("1:6", 1, 6)], {"resurrected"}),
    ],
)
def test_the_checks_report_each_kind_in_the_index(documents, expected):
    assert kinds(check_index({(1, 5)}, map(Document._make, documents))) == expected

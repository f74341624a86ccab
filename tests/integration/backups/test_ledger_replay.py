"""A restore applies the ledger, whether that comes from the store being replaced or from the backup folder."""

import pytest

from stratamem import Admin, AuthenticationError
from stratamem._lifecycle.retention import CleanUp
from tests.support.helpers import everything_readable, fact_about, files_holding, listed, said, texts


@pytest.fixture(params=["over the open store", "after losing the folder"])
def bring_back(site, request):
    if request.param == "after losing the folder":
        site.schedule()

    def restore(backup):
        if request.param == "after losing the folder":
            site.lose()
        return site.restore(backup, replace=True).erased

    return restore


def test_forgotten_sessions_notes_and_sentences_stay_forgotten(site, bring_back):
    memory = site.open()
    memory.add("I live in Quillfern.", user_id="ana", session_id="gone", wait=True)
    memory.add("I keep bees. I am allergic to zorbanut. I work at Marrowgate.", user_id="ana", wait=True)
    note = memory.write("The safe's word is plimsollet.", user_id="ana")
    memory.write("Bins go out on Monday.", user_id="ana")
    backup = site.back_up()
    memory.forget(user_id="ana", session_id="gone")
    memory.delete(note.id, user_id="ana")
    for word in ("zorbanut", "Marrowgate"):
        memory.delete(fact_about(memory, word).id, user_id="ana")
    expected = texts(memory)

    erased = bring_back(backup)

    assert (erased.memories["turn"], erased.memories["fact"], erased.shortened_turns) == (1, 4, 1)
    memory = site.open()
    assert texts(memory) == expected
    assert "bees" in (readable := everything_readable(memory, "bees", sessions=["gone"]))
    for word in ("Quillfern", "zorbanut", "Marrowgate", "plimsollet"):
        assert word not in readable
        assert files_holding(site.data, word) == []


def test_an_erased_users_id_leaves_the_files(site, bring_back):
    memory = site.open()
    memory.add("I live in Quillfern.", user_id="zebedee", session_id="xylograph", wait=True)
    memory.commit(user_id="zebedee", session_id="xylograph")
    memory.write("A note.", user_id="zebedee", id="vermilion")
    memory.add("I keep bees.", user_id="ana", wait=True)
    with Admin(site.data) as admin:
        key = admin.create_key("default", user_id="zebedee")
        backup = site.back_up()
        admin.revoke_key(key.id)
    memory.forget(user_id="zebedee", everything=True)

    assert bring_back(backup).users == 1

    with Admin(site.data) as admin:
        assert next(admin.audit("default", user_id="zebedee")).action == "forget.everything"
    assert [user.user_id for user in site.open().users()] == ["ana"]
    for word in ("zebedee", "Quillfern", "xylograph", "vermilion"):
        assert files_holding(site.data, word) == []


def test_what_a_user_said_anew_after_an_erasure_is_kept(site, bring_back):
    memory = site.open()
    memory.add("I keep bees.", user_id="ana", wait=True)
    memory.write("A note.", user_id="ana", id="n")
    memory.forget(user_id="ana", everything=True)
    memory.add("I keep bees.", user_id="ana", wait=True)
    memory.write("A note.", user_id="ana", id="n")
    expected = texts(memory)

    assert bring_back(site.back_up()).memories.total() == 0
    assert texts(site.open()) == expected


def test_only_the_forgotten_one_of_two_equal_messages_goes(site, bring_back):
    memory = site.open()
    kept, gone = memory.add(["yes", "yes"], user_id="ana").turn_ids
    backup = site.back_up()
    memory.delete(gone, user_id="ana")
    for _ in range(2):
        bring_back(backup)
        assert [turn.id for turn in listed(site.open(), "turn")] == [kept]


def test_a_message_that_came_and_went_after_the_backup_is_refused_when_resent(site, bring_back):
    memory = site.open()
    memory.add("Hello.", user_id="ana")
    backup = site.back_up()
    for user in ("ana", "newcomer"):
        memory.add([said("I live in Quillfern.", id="m1")], user_id=user, session_id="later")
        memory.forget(user_id=user, session_id="later")

    bring_back(backup)

    memory = site.open()
    memory.add("I take the next id.", user_id="another")
    for user in ("ana", "newcomer"):
        assert memory.add([said("I live in Quillfern.", id="m1")], user_id=user, session_id="later").stored == 0


def test_revoked_and_rotated_keys_do_not_work_again(site, bring_back):
    admin = site.admin()
    revoked, rotated, kept = (admin.create_key("red") for _ in range(3))
    backup = site.back_up()
    admin.revoke_key(revoked.id)
    admin.rotate_key(rotated.id, grace_seconds=0.000_01)

    assert bring_back(backup).keys == 2

    engine = site.open().engine
    assert engine.grant_of(kept.secret).tenant == "red"
    for key, why in ((revoked, "revoked"), (rotated, "expired")):
        with pytest.raises(AuthenticationError, match=why):
            engine.grant_of(key.secret)


def test_a_deleted_tenant_stays_deleted_and_its_name_can_be_used_again(site, bring_back):
    admin = site.admin()
    admin.set_tenant("red", limits={"space_memories": 77})
    admin.create_key("red", user_id="zebedee", name="xylograph")
    site.open("red").add("I live in Quillfern.", user_id="zebedee", wait=True)
    site.open("blue").add("I keep bees.", user_id="ana")
    backup = site.back_up()
    admin.delete_tenant("red")

    assert bring_back(backup).tenants == 1

    admin = site.admin()
    assert list(admin.tenants()) == ["blue"]
    assert [entry.action for entry in admin.audit("red")] == ["tenant.delete"]
    assert [word for word in ("zebedee", "xylograph", "Quillfern") if files_holding(site.data, word)] == []

    site.open("red").add("I am back.", user_id="zebedee")
    assert bring_back(site.back_up()).tenants == 0
    assert texts(site.open("red"), user_id="zebedee") == ["I am back."]


def test_what_is_forgotten_after_a_merge_goes_from_the_space_that_it_came_from(site, bring_back):
    memory = site.open()
    memory.add("I live in Quillfern.", user_id="guest", session_id="gone", wait=True)
    memory.add("I keep bees. I am allergic to zorbanut.", user_id="guest", wait=True)
    note = memory.write("The safe's word is plimsollet.", user_id="guest")
    backup = site.back_up()
    memory.add("Hello.", user_id="account")
    memory.merge(user_id="guest", into="account", wait=True)
    memory.merge(user_id="account", into="ana", wait=True)
    memory.forget(user_id="ana", session_id="gone")
    memory.delete(fact_about(memory, "zorbanut").id, user_id="ana")
    memory.delete(note.id, user_id="ana")

    bring_back(backup)

    assert texts(site.open(), "turn", "guest") == ["I keep bees. […]"]
    assert [word for word in ("Quillfern", "zorbanut", "plimsollet") if files_holding(site.data, word)] == []


def test_erasing_a_user_erases_the_one_that_was_merged_into_it(site, bring_back):
    memory = site.open()
    memory.add("I live in Quillfern.", user_id="zebedee", wait=True)
    backup = site.back_up()
    memory.merge(user_id="zebedee", into="ana", wait=True)
    memory.forget(user_id="ana", everything=True)
    bring_back(backup)
    assert files_holding(site.data, "zebedee") == files_holding(site.data, "Quillfern") == []


def test_turns_that_retention_trimmed_come_back_trimmed_with_their_facts(site, bring_back):
    memory = site.open()
    old = [said("Is zorbanut a word? I keep bees.", "2020-01-01"), said("Ask Quillfern.", "2020-01-01", "assistant")]
    memory.add(old, user_id="ana", wait=True)
    backup = site.back_up()
    CleanUp(site.open(retention={"turn_days": 1, "keep_facts": True, "sweep_seconds": 0}).engine).run()

    bring_back(backup)

    memory = site.open()
    assert [text.replace(" ", "") for text in texts(memory, "turn")] == ["[…]Ikeepbees."]
    assert fact_about(memory, "bees")
    assert files_holding(site.data, "zorbanut") == []


def test_an_erasure_made_after_one_restore_holds_in_a_later_backup(site, bring_back):
    memory = site.open()
    memory.add("Hello.", user_id="zebedee")
    memory.add("Hello.", user_id="ana")
    early = site.back_up("early.db")
    memory.add("I live in Quillfern.", user_id="zebedee", wait=True)
    memory.add(["Second.", said("I am allergic to zorbanut.", id="m")], user_id="ana")
    memory.add("I came later.", user_id="newcomer")
    late = site.back_up("late.db")
    bring_back(early)
    memory = site.open()
    memory.forget(user_id="zebedee", everything=True)
    for turn_id in memory.add([said("I am allergic to zorbanut.", id="m")], user_id="ana").turn_ids:
        memory.delete(turn_id, user_id="ana")

    bring_back(late)

    memory = site.open()
    assert texts(memory, "turn") == ["Hello.", "Second."]
    assert texts(memory, "turn", "newcomer") == ["I came later."]
    assert [word for word in ("zebedee", "Quillfern", "zorbanut") if files_holding(site.data, word)] == []
    assert memory.forget(user_id="ana", everything=True).removed["turn"] == 2

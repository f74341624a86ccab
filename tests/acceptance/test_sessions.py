from concurrent.futures import ThreadPoolExecutor

import pytest

from stratamem import NotFoundError
from tests.support.helpers import code_chat, ended, listed, said


def test_a_commit_runs_every_layer_and_stores_a_summary_until_the_next(memory):
    chat = ["I'm allergic to sesame.", "Which flour is best for bagels?", said("I adore rye.", role="assistant")]
    added = memory.add(chat, user_id="ana", session_id="s1")
    memory.add("I drive a Volvo.", user_id="ana", session_id="other")
    before = memory.session(user_id="ana", session_id="s1")
    assert (before.turn_count, before.summary, before.committed_at, before.sources) == (3, None, None, [])

    first = memory.commit(user_id="ana", session_id="s1")
    assert {item.layer for item in listed(memory)} == {"turn", "fact", "scene", "persona"}
    assert [word for word in ("sesame", "bagels", "rye", "Volvo") if word in first.summary] == ["sesame", "bagels"]
    assert [source.turn_id for source in first.sources] == added.turn_ids

    memory.add("I moved to Porto.", user_id="ana", session_id="s1", wait=True)
    assert memory.session(user_id="ana", session_id="s1") == first.model_copy(update={"turn_count": 4})
    second = memory.commit(user_id="ana", session_id="s1")
    assert ("sesame" in second.summary, "Porto" in second.summary, second.source_count) == (True, True, 4)
    assert second.committed_at > first.committed_at


def test_a_session_of_another_user_or_tenant_is_not_found(open_tenant):
    red, blue = open_tenant("red"), open_tenant("blue")
    red.add("I keep bees.", user_id="ana", session_id="s1")
    for memory, user, session in ((red, "ana", "S1"), (red, "rui", "s1"), (blue, "ana", "s1")):
        for call in (memory.commit, memory.session):
            with pytest.raises(NotFoundError, match="session_id"):
                call(user_id=user, session_id=session)


def test_commits_at_once_each_get_their_own_summary(memory):
    pastimes = ["chess", "rowing", "origami"]
    for pastime in pastimes:
        memory.add(f"I love {pastime}.", user_id="ana", session_id=pastime)
    with ThreadPoolExecutor(6) as pool:
        sessions = list(pool.map(lambda name: memory.commit(user_id="ana", session_id=name), pastimes * 2))
    assert [[name for name in pastimes if name in each.summary] for each in sessions] == [[n] for n in pastimes * 2]


def test_a_commit_during_an_import_covers_all_that_came_before_it(memory):
    added = memory.add([*code_chat(80), "I'm allergic to sesame."], user_id="ana", session_id="long")
    session = memory.commit(user_id="ana", session_id="long")
    assert ("sesame" in session.summary, session.source_count, len(session.sources)) == (True, 81, 50)
    assert ended(memory, added.job_id).status == "done"

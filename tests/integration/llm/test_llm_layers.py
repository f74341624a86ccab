import threading

import pytest

from benchmarks.scripted_llm import valid_reply
from tests.support.helpers import ended, eventually, everything_readable, fact_about, files_holding, listed, said, texts
from tests.support.llm_scripts import extracts, fact, held

TEAS = ["I love quillfern tea.", "I love green tea."]
BOTH = "User loves quillfern tea and green tea."


def script_all(llm, summary=BOTH, line=BOTH):
    written = {text: fact(text.replace("I love", "User loves"), "preference", section="preferences") for text in TEAS}
    llm.scripts = {
        "extract": extracts(written, BOTH),
        "scenes": lambda _: {"scenes": [{"id": 1, "title": "Quillfern and other teas", "summary": summary}]},
        "persona": lambda _: {"lines": [{"text": line, "facts": [1, 2]}]},
    }


def traces(memory, folder):
    """Everywhere that the word can still be read. Closes the store."""
    readable = everything_readable(memory, "quillfern tea") + str(memory.persona_versions(user_id="ana"))
    readable += str(list(memory.entities(user_id="ana")))
    if listed(memory, "turn", session_id="default"):
        readable += str(memory.session(user_id="ana"))
    memory.close()
    return ["an answer"] * ("uillfern" in readable) + files_holding(folder, "uillfern")


def test_the_llm_writes_a_scenes_heading_and_joins_persona_lines_once(memory, llm):
    script_all(llm)
    assert memory.add(TEAS, user_id="ana", wait=True).warnings == []
    memory.add("Thanks!", user_id="ana")
    memory.commit(user_id="ana")
    [scene] = listed(memory, "scene")
    assert scene.text.startswith(f"Quillfern and other teas\n{BOTH}\n")
    [line] = memory.persona(user_id="ana").lines
    assert (line.text, len(line.fact_ids), len(line.sources)) == (BOTH, 2, 2)
    assert len(llm.asked("scenes")) == len(llm.asked("persona")) == 1


@pytest.mark.parametrize(
    "text",
    ["User grows tea on a farm in Assam.", "User does not love quillfern tea or green tea.", "User has 40 teas."],
)
def test_a_heading_or_line_that_its_facts_do_not_support_is_refused(memory, llm, text):
    script_all(llm, text, text)
    warnings = memory.add(TEAS, user_id="ana", wait=True).warnings
    assert [warning.partition(":")[0] for warning in warnings] == ["consolidate", "profile"]
    assert text not in everything_readable(memory, "tea")
    assert len(memory.persona(user_id="ana").lines) == 2


def test_a_line_that_loses_a_fact_is_refused(memory, llm):
    script_all(llm, line="User loves green tea.")
    memory.add(TEAS, user_id="ana", wait=True)
    assert "quillfern" in memory.persona(user_id="ana").text


def test_a_correction_undoes_what_was_written_from_the_old_fact(memory, llm):
    script_all(llm)
    memory.add(TEAS, user_id="ana", wait=True)
    memory.update(fact_about(memory, "quillfern").id, user_id="ana", text="User loves mint tea.")
    assert "uillfern" not in str([texts(memory, "scene"), memory.persona(user_id="ana").text])


def forget(memory, what):
    if what == "session":
        memory.forget(user_id="ana", session_id="default")
    elif what == "everything":
        memory.forget(user_id="ana", everything=True)
    else:
        memory.delete(next(item.id for item in listed(memory, what) if "uillfern" in item.text), user_id="ana")


@pytest.mark.parametrize("what", ["turn", "fact", "scene", "persona", "session", "everything"])
def test_forgetting_leaves_nothing_in_what_the_llm_wrote(memory, llm, tmp_path, what):
    script_all(llm)
    memory.add(TEAS, user_id="ana")
    assert memory.commit(user_id="ana").summary == BOTH
    forget(memory, what)
    llm.scripts.clear()
    llm.requests.clear()
    memory.add("I love black tea.", user_id="ana", wait=True)
    assert "uillfern" not in str(llm.requests)
    assert traces(memory, tmp_path) == []


@pytest.mark.parametrize("task", ["extract", "reconcile", "scenes", "persona"])
def test_a_reply_that_arrives_after_a_forget_brings_nothing_back(open_memory, llm, tmp_path, task):
    script_all(llm)
    gate = threading.Event()
    llm.scripts[task] = held(gate, llm.scripts.get(task, valid_reply))
    memory = open_memory(llm=llm.settings(), pipeline={"workers": 2, "idle_seconds": 0})
    job = memory.add(TEAS, user_id="ana")
    eventually(lambda: llm.asked(task))
    forget(memory, "turn")
    llm.scripts = {"extract": extracts({"green": "User loves green tea."})}
    gate.set()
    assert ended(memory, job.job_id).status == "done"
    memory.commit(user_id="ana")
    assert texts(memory, "fact") == ["User loves green tea."]
    assert traces(memory, tmp_path) == []


@pytest.mark.parametrize("what", ["turn", "fact"])
@pytest.mark.parametrize("between", [0, 60], ids=["from a turn", "from the summary"])
@pytest.mark.parametrize(
    ("later", "written"),
    [
        ("I chose it last spring.", "User chose the code word quillfern last spring."),
        ("I painted my gym locker door bright green.", "User painted the quillfern gym locker door bright green."),
    ],
)
def test_a_later_fact_does_not_keep_a_word_that_it_borrowed(memory, llm, tmp_path, later, written, between, what):
    first = "User's locker code word is quillfern."
    llm.scripts["extract"] = extracts({"quillfern": first, later: written}, first)
    memory.add(["My locker code word is quillfern.", *["Go on."] * between], user_id="ana", wait=True)
    memory.add(later, user_id="ana", wait=True)
    assert (written in texts(memory, "fact")) == (not between)
    forget(memory, what)
    assert traces(memory, tmp_path) == []


def test_forgetting_facts_whose_words_overlap_cuts_them_all_from_the_turn(memory, llm, tmp_path):
    written = ["User brews tea in a copper kettle daily.", "User's copper kettle tea is quillfern."]
    llm.scripts["extract"] = extracts({"kettle": [fact(text, section="preferences") for text in written]})
    memory.add([said("Every day I brew tea daily, in a copper kettle, always quillfern.")], user_id="ana", wait=True)
    assert texts(memory, "fact") == written
    forget(memory, "persona")
    assert traces(memory, tmp_path) == []


def test_a_fact_does_not_keep_a_word_from_a_later_turn_of_its_window(memory, llm, tmp_path):
    written = "User painted the quillfern gym locker door bright green."
    llm.scripts["extract"] = extracts({"painted": written})
    memory.add(["I painted my gym locker door bright green.", "The code is quillfern."], user_id="ana", wait=True)
    assert texts(memory, "fact") == [written]
    forget(memory, "turn")
    assert traces(memory, tmp_path) == []

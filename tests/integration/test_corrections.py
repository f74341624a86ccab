import io

import pytest

from tests.support.helpers import everything_readable, fact_about, files_holding, listed, said, texts

ANA = {"user_id": "ana"}
NURSE = "I work as a nurse.", "I work as a nurse at Quillfern Hospitl in Wrenmarsh."
MENDED = "User works as a nurse at Quillfern Hospital in Wrenmarsh."


@pytest.fixture
def memory(open_memory):
    return open_memory()


def said_twice(memory, plain, detailed, user_id="ana", **labels):
    memory.add(plain, user_id=user_id, session_id="s1", wait=True)
    memory.add(detailed, user_id=user_id, session_id="s2", wait=True, **labels)
    [fact] = listed(memory, "fact", user_id)
    assert fact.source_count == 2
    return fact


def said_once(memory, text, at=None, **fields):
    before = {fact.id for fact in listed(memory, "fact", status="all")}
    memory.add(said(text, at, **fields), **ANA, wait=True)
    [fact] = [fact for fact in listed(memory, "fact", status="all") if fact.id not in before]
    return fact


@pytest.mark.parametrize(
    ("talk", "edits", "left", "gone"),
    [
        (NURSE, [{"text": MENDED}], "User works as a nurse.", "Quillfern Hospit Wrenmarsh"),
        (NURSE, [{"kind": "constraint"}], "User works as a nurse.", "Quillfern Hospit Wrenmarsh"),
        (NURSE, [{"text": "Nurse, Quilfern Hosp. (Wrenmarsh)"}], "User works as a nurse.", "Quilfern Wrenmarsh"),
        (NURSE, [{"text": MENDED}, {"text": "User is a midwife."}], "User is a midwife.", "Quillfern Wrenmarsh"),
        (
            NURSE,
            [{"text": MENDED.replace("nurse", "midwife")}],
            "User works as a midwife at […].",
            "Quillfern Wrenmarsh",
        ),
        (
            NURSE,
            [
                {
                    "summary": "Quillfern job",
                    "relations": [{"subject": "User", "predicate": "in", "object": "Wrenmarsh"}],
                }
            ],
            "User works as a nurse.",
            "Quillfern Wrenmarsh",
        ),
        (
            ("I drive a Volvo.", "I drive a vermilon Volvo."),
            [{"text": "User drives a vermilion Volvo."}],
            "User drives a Volvo.",
            "vermil",
        ),
        (("我养了一只猫。", "我养了一只暹逻猫。"), [{"text": "用户养了一只暹罗猫。"}], "用户养了一只猫。", "暹 罗"),
    ],
    ids=["typo", "kind", "reworded", "twice", "own words", "summary and triple", "one word", "Chinese"],
)
def test_an_edited_fact_keeps_nothing_that_only_a_forgotten_turn_said(tmp_path, memory, talk, edits, left, gone):
    fact = said_twice(memory, *talk)
    for edit in edits:
        edited = memory.update(fact.id, **ANA, **edit)
    memory.commit(**ANA, session_id="s1")
    memory.forget(**ANA, session_id="s2")
    [fact] = listed(memory, "fact")
    assert (fact.text, fact.kind, [source.session_id for source in fact.sources]) == (left, edited.kind, ["s1"])
    readable = everything_readable(memory, talk[1])
    assert [word for word in gone.split() if word in readable or files_holding(tmp_path, word)] == []


def test_an_edit_that_took_nothing_from_the_forgotten_turn_stays(memory):
    fact = said_twice(memory, *NURSE, tags=["ward-9"], metadata={"ward": 9})
    edit = {"text": "User works as a midwife in York.", "summary": "Her job"}
    memory.update(fact.id, **ANA, **edit, tags=["ward-9", "checked"], metadata={"ward": 9, "by": "me"})
    memory.forget(**ANA, session_id="s2")
    fact = memory.get(fact.id, **ANA)
    assert (fact.text, fact.summary, fact.tags, fact.metadata) == (*edit.values(), ["checked"], {"by": "me"})


def test_an_edit_keeps_a_detail_whose_turn_stays(memory):
    memory.update(said_twice(memory, *NURSE).id, **ANA, text=MENDED)
    memory.forget(**ANA, session_id="s1")
    assert texts(memory, "fact") == [MENDED]
    memory.forget(**ANA, session_id="s2")
    assert listed(memory) == []


@pytest.mark.parametrize("way", ["merge", "archive", "archive of which a turn is there"])
def test_an_edit_is_still_tied_to_its_turns_in_another_space(memory, way):
    talk = [said(text, id=f"m{number}") for number, text in enumerate(NURSE)]
    memory.update(said_twice(memory, *talk, user_id="guest").id, user_id="guest", text=MENDED)
    memory.add(talk[1] if "there" in way else "Hello.", **ANA, session_id="s2", wait=True)
    if way == "merge":
        memory.merge(user_id="guest", into="ana")
    else:
        memory.export_space(archive := io.BytesIO(), user_id="guest")
        memory.import_space(io.BytesIO(archive.getvalue()), **ANA)
    memory.add("Hello again.", **ANA, wait=True)
    memory.forget(**ANA, session_id="s2")
    assert texts(memory, "fact", status="all") == ["User works as a nurse."]
    assert "Quillfern" not in everything_readable(memory, NURSE[1])


@pytest.mark.parametrize("repeated", [False, True], ids=["its successor goes", "its successor stays"])
def test_a_fact_stays_ended_but_not_on_a_day_that_only_a_forgotten_turn_named(memory, repeated):
    lyon = said_once(memory, "I live in Lyon.", "2024-01-01T00:00Z")
    memory.add(said("I moved to Porto on 14 March 2025.", "2025-06-01T00:00Z"), **ANA, session_id="s2", wait=True)
    if repeated:
        memory.add(said("I live in Porto.", "2025-07-01T00:00Z"), **ANA, wait=True)
    assert str(memory.get(lyon.id, **ANA).valid_to.date()) == "2025-03-14"
    memory.forget(**ANA, session_id="s2")
    assert str(memory.get(lyon.id, **ANA).valid_to.date()) == ("2025-07-01" if repeated else "2025-06-01")
    assert "2025-03-14" not in everything_readable(memory, "Lyon Porto")


@pytest.mark.parametrize("is_note", [False, True], ids=["fact", "note"])
@pytest.mark.parametrize(
    ("first", "text", "line", "triple"),
    [
        ("I am allergic to sesame.", "Allergic to peanuts", "Constraints\n- Allergic to peanuts", "User peanuts"),
        ("I am allergic to sesame.", "peanuts", "Constraints\n- peanuts", "User peanuts"),
        ("I am allergic to sesame.", "Peanuts! Has an EpiPen.", "Constraints\n- Peanuts! Has an EpiPen.", None),
        ("I live in Lyon.", "Lives in Braga", "Identity\n- Lives in Braga", "User Braga"),
        ("I love coffee.", "Prefers green tea", "Preferences\n- Prefers green tea", "User green tea"),
        ("My son is allergic to nuts.", "Allergic to egg", "Constraints\n- User's son: Allergic to egg", None),
        ("我姐姐住在北京。", "住在上海", "Identity\n- 用户的姐姐: 住在上海", None),
        ("我对芝麻过敏。", "对花生过敏", "Constraints\n- 对花生过敏", "用户 花生"),
        (
            "My sister lives in Oslo.",
            "Lives in Braga",
            "Identity\n- User's sister: Lives in Braga",
            "User's sister Braga",
        ),
    ],
)
def test_a_correction_keeps_the_kind_the_section_and_the_subject(memory, is_note, first, text, line, triple):
    fact = said_once(memory, first)
    if is_note:
        memory.delete(fact.id, **ANA)
        fact = memory.write(fact.text, **ANA)
    assert memory.update(fact.id, **ANA, text=text).kind == fact.kind
    assert memory.persona(**ANA).text == f"## {line}"
    if triple:
        edges = memory.graph("用户" if "用户" in triple else "User", **ANA, hops=2).relations
        assert triple in [f"{edge.subject} {edge.object}" for edge in edges]


def test_a_correction_without_a_subject_is_superseded_like_the_fact_that_it_corrects(memory):
    home = said_once(memory, "I live in Lyon.", "2024-01-01T00:00Z")
    sister = said_once(memory, "My sister lives in Oslo.", "2024-02-01T00:00Z")
    for text in ("Lives in Brga", "Lives in Braga"):
        memory.update(home.id, **ANA, text=text)
    text = memory.update(sister.id, **ANA, text="Lives in Bergn").text
    memory.update(sister.id, **ANA, text=text.replace("Bergn", "Bergen"))
    assert texts(memory, "fact", status="active") == ["Lives in Braga", "User's sister: Lives in Bergen"]
    said_once(memory, "I moved to Faro.")
    assert texts(memory, "fact", status="superseded") == ["Lives in Braga"]
    said_once(memory, "My sister moved to Turku.")
    assert memory.get(sister.id, **ANA).status == "superseded"


def test_the_caller_can_change_the_kind_and_the_subject(memory):
    fact = said_once(memory, "I am allergic to sesame.")
    assert memory.update(fact.id, **ANA, text="Avoids sesame", kind="preference").kind == "preference"
    assert memory.persona(**ANA).text == "## Preferences\n- Avoids sesame"
    home = said_once(memory, "I live in Lyon.")
    assert memory.update(home.id, **ANA, text="Rui lives in Lyon.").relations[0].subject == "Rui"


@pytest.mark.parametrize("is_note", [False, True], ids=["fact", "note"])
@pytest.mark.parametrize(
    ("first", "second", "mistake"),
    [
        ("I live in Lyon.", "My sister lives in Porto.", "User lives in Porto."),
        ("I love coffee.", "I keep bees.", "User hates coffee."),
        ("我住在北京。", "我喜欢上海。", "用户住在上海。"),
    ],
)
def test_what_a_correction_retired_is_current_once_that_is_corrected_back(memory, is_note, first, second, mistake):
    old = said_once(memory, first, "2024-01-01T00:00Z")
    other = memory.write("The kiln is green.", **ANA) if is_note else said_once(memory, second, "2025-01-01T00:00Z")
    persona = memory.persona(**ANA).text
    memory.update(other.id, **ANA, text=mistake)
    assert memory.get(old.id, **ANA).superseded_by == other.id
    memory.update(other.id, **ANA, text=other.text)
    old = memory.get(old.id, **ANA)
    assert (old.status, old.valid_to, old.superseded_by) == ("active", None, None)
    assert memory.persona(**ANA).text == persona
    assert "since changed" not in memory.recall(f"{first} {second}", **ANA).context


def test_a_correction_undoes_only_the_endings_that_rested_on_it(memory):
    lyon = said_once(memory, "I live in Lyon.", "2023-01-01T00:00Z")
    porto = said_once(memory, "I live in Prto.", "2024-01-01T00:00Z")
    braga = said_once(memory, "I live in Braga.", "2025-01-01T00:00Z")
    memory.update(porto.id, **ANA, text="User lives in Porto.")
    assert memory.get(lyon.id, **ANA).superseded_by == porto.id
    memory.update(porto.id, **ANA, text="User's sister lives in Porto.")
    assert memory.get(lyon.id, **ANA).superseded_by == braga.id
    assert texts(memory, "fact", status="active") == ["User's sister lives in Porto.", "User lives in Braga."]


def test_a_correction_can_be_undone_after_a_merge(memory):
    memory.write("User lives in Lyon.", user_id="guest", id="home")
    memory.write("The kiln is green.", user_id="guest", id="kiln")
    memory.update("kiln", user_id="guest", text="User lives in Porto.")
    memory.merge(user_id="guest", into="ana")
    memory.update("kiln", **ANA, text="The kiln is green.")
    assert fact_about(memory, "Lyon").status == "active"


@pytest.mark.parametrize(
    ("text", "summary", "new", "stays"),
    [
        ("The van is on level 2.", "Van: level 2", "The van is on level 5.", False),
        ("The van is on level 2.", "Second floor", "The van is on level 5.", False),
        ("See the dentist on Tuesday.", "Dentist Tue", "See the dentist on Friday.", False),
        ("The gate is locked.", "Gate locked", "The gate is not locked.", False),
        ("车停在二楼。", "车：二楼", "车停在五楼。", False),
        ("The meeting is in New York.", "NYC meeting", "The meeting is in Boston.", False),
        ("The meeting is in New York.", "Manhattan", "The meeting is in Boston.", False),
        ("The van is red.", "Crimson van", "The van is blue.", False),
        ("会议在上海。", "魔都会议", "会议在北京。", False),
        ("Restart with the green button.", "Kiln", "Restart with the red button.", True),
        ("The van is on level 2.", "Parking", "The van is on level 5.", True),
        ("The van is on level 2.", "Van: level 2", "The blue van is on level 2.", True),
    ],
)
def test_a_summary_goes_when_the_new_text_outdates_it(memory, text, summary, new, stays):
    note = memory.write(text, **ANA, summary=summary)
    assert memory.update(note.id, **ANA, text=new).summary == (summary if stays else new)
    assert stays or summary not in memory.recall(text, **ANA).context


def test_a_new_text_leaves_no_old_value_in_an_echoed_summary_or_a_triple(memory):
    triples = [{"subject": "van", "predicate": "is", "object": value} for value in ("level 2", "rented")]
    note = memory.write("The van is on level 2.", **ANA, summary="Van: level 2", relations=triples)
    note = memory.update(note.id, **ANA, text="The van is on level 5.", summary=note.summary)
    assert (note.summary, [triple.object for triple in note.relations]) == (note.text, ["rented"])
    assert memory.update(note.id, **ANA, text="The van is on level 6.", summary="Van: 6").summary == "Van: 6"

"""Faults that users of memory products report, each in more than one wording.

Wording is read by the same code however Stratamem is run, so these run once, and tests/acceptance runs each way.
"""

import json
import socket
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from stratamem import InvalidInputError, Memory
from tests.support.helpers import code_chat, ended, everything_readable, files_holding, listed, said, texts


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("cases"), settings={"pipeline": {"idle_seconds": 0.05}}) as opened:
        yield opened


@pytest.fixture
def user():
    return uuid.uuid4().hex


def holding(words, text):
    return [word for word in words if word in text]


def test_junk_around_a_statement_gives_one_fact(memory, user):
    chat = [said("I am a travel bot, and I never quote prices.", role="system"), "hey there", "cool, cheers"]
    memory.add([*chat, "Would you tidy up this query?", "I restore old clocks.", "lol"], user_id=user, wait=True)
    assert texts(memory, "fact", user) == ["User restores old clocks."]


def test_ids_that_a_pattern_or_a_folding_would_join_stay_apart(memory, user):
    ends = ["caf\u00e9", "cafe\u0301", "caf_", "caf%", "CAF\u00c9", "caf\u00e9/.."]
    pets = ["Biscuit", "Pepper", "Noodle", "Waffles", "Clover", "Tofu"]
    for end, pet in zip(ends, pets, strict=True):
        memory.add(said(f"My dog is called {pet}.", id="1"), user_id=user + end, session_id="s")
        memory.commit(user_id=user + end, session_id="s")
    for end, pet in zip(ends, pets, strict=True):
        assert holding(pets, everything_readable(memory, " ".join(pets), user + end)) == [pet]
    with pytest.raises(InvalidInputError, match="user_id"):
        memory.persona(user_id=f"{user}caf\u00e9\t")


@pytest.mark.parametrize(
    "chat",
    [
        [
            "I go running on Tuesdays.",
            "My brother goes running on Sundays.",
            "I row too.",
            "I love figs.",
            "I love plums.",
        ],
        ["I speak Dutch.", "I speak Polish.", "My wife lives in Bern.", "I live in Basel.", "I have a cat."],
    ],
)
def test_statements_that_can_all_hold_stay_active(memory, user, chat):
    for text in chat:
        memory.add(text, user_id=user, wait=True)
    assert [fact.status for fact in listed(memory, "fact", user, status="all")] == ["active"] * 5


@pytest.mark.parametrize(
    ("wordings", "names"),
    [
        (["I'm based in {}.", "We relocated to {} last week.", "My home is in {}."], ["Leeds", "Malmo", "Split"]),
        (["I work at {}.", "I just started a new job at {}.", "I work at {}."], ["Acme", "Globex", "Initech"]),
        (["我住在{}。", "我搬到{}了。", "我住在{}。"], ["南京", "成都", "青岛"]),
    ],
)
def test_the_latest_holds_though_an_older_chat_arrives_after_it(memory, user, wordings, names):
    for wording, name, year in zip(wordings, names, (2022, 2023, 2016), strict=True):
        memory.add(said(wording.format(name), f"{year}-02-20"), user_id=user, session_id=name, wait=True)
    assert holding(names, " ".join(texts(memory, "fact", user))) == names[1:2]
    assert holding(names, memory.persona(user_id=user).text) == names[1:2]
    assert holding(names, " ".join(texts(memory, "fact", user, status="superseded"))) == names[::2]
    then = memory.recall(" ".join(names), user_id=user, as_of="2022-07-01", layers=["fact", "persona"])
    assert holding(names, then.context) == names[:1]


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("I love steak", "I no longer eat meat", "superseded"),
        ("I really like bacon.", "I've stopped eating meat.", "superseded"),
        ("I live in Porto", "I might move to Oslo", "active"),
        ("I live in Leeds.", "Maybe I'll relocate to Perth some day.", "active"),
    ],
)
def test_a_retraction_retires_and_a_maybe_does_not(memory, user, old, new, status):
    memory.add([said(old, "2024-01-01"), said(new, "2025-01-01")], user_id=user, wait=True)
    assert listed(memory, "fact", user, status="all")[0].status == status


def test_a_context_that_comes_back_inside_json_is_not_indexed(memory, user):
    memory.add("我对花生过敏。I play the cello.", user_id=user, wait=True)
    for _ in range(20):
        context = memory.recall("cello", user_id=user).context
        memory.add(json.dumps({"known": context, "ask": "Go on"}), user_id=user)
    memory.commit(user_id=user)
    assert [fact.source_count for fact in listed(memory, "fact", user)] == [1, 1]
    assert sum("cello" in text for text in texts(memory, "turn", user)) == 1


@pytest.mark.parametrize("secret", ["The alarm phrase at my flat is vexmarrow.", "我的保险箱密码是vexmarrow。"])
def test_an_erased_word_stays_gone_when_the_indexes_are_built_again(open_memory, tmp_path, caplog, secret):
    caplog.set_level("DEBUG", "stratamem")
    first, chat = open_memory(pipeline={"workers": 1, "idle_seconds": 0}), [secret, "I play the cello."]
    added = first.add(chat, user_id="ana", mode="transcript")
    first.delete(added.turn_ids[0], user_id="ana")
    ended(first, added.job_id)
    first.close()
    reopened = open_memory()
    assert reopened.add([*chat, "I swim."], user_id="ana", mode="transcript", wait=True).stored == 1
    assert reopened.recall("vexmarrow", user_id="ana").hits == []
    assert "vexmarrow" not in everything_readable(reopened, "alarm 密码") + caplog.text
    assert files_holding(tmp_path, "vexmarrow") == []


def test_a_resent_chinese_transcript_is_read_once(memory, user):
    chat = [
        "我对花生过敏。",
        said("要米饭吗？", role="assistant"),
        "好",
        said("要汤吗？", role="assistant"),
        "好",
        "好",
    ]
    personas = set()
    for end in range(1, len(chat) + 1):
        assert memory.add(chat[:end], user_id=user, mode="transcript", wait=True).stored == 1
        personas.add(memory.persona(user_id=user).model_dump_json())
    assert (texts(memory, "turn", user).count("好"), len(personas)) == (3, 1)
    assert [fact.source_count for fact in listed(memory, "fact", user)] == [1]


@pytest.mark.parametrize(
    ("role", "text", "word"),
    [
        ("assistant", "I love jazz", "jazz"),
        ("assistant", "you must be a nurse", "nurse"),
        ("user", "Here is an email I got:\n\nDear Sam,\nI am a surgeon in Leeds.\nRegards,\nPat", "surgeon"),
        ("user", "Am I diabetic?", "diabetic"),
        ("user", "If I were rich I'd buy a yacht", "yacht"),
        ("assistant", "Sounds like you live in Dublin. I grew up there.", "Dublin"),
        ("user", 'My landlord texted this: "I am a pilot and I own three flats."', "pilot"),
        ("user", "Could I be allergic to wool?", "wool"),
        ("user", "Suppose I had a horse, I would ride it to work.", "horse"),
        ("user", "如果我是医生，我就去非洲。", "非洲"),
    ],
)
def test_what_the_user_did_not_state_is_found_but_is_no_fact(memory, user, role, text, word):
    added = memory.add(said(text, role=role), user_id=user, wait=True)
    assert texts(memory, "fact", user) == []
    assert [hit.id for hit in memory.recall(word, user_id=user).hits] == added.turn_ids


def test_each_of_three_people_keeps_their_own_facts(memory, user):
    told = {"Imani": "I teach chemistry.", "Bo": "I'm allergic to kiwi.", "Lev": "I don't teach chemistry."}
    memory.add([said(text, name=name) for name, text in told.items()], user_id=user, wait=True)
    assert [(fact.speaker, fact.text.split()[0]) for fact in listed(memory, "fact", user)] == [(n, n) for n in told]


def test_one_chinese_message_and_then_silence_reaches_every_layer(memory, user):
    ended(memory, memory.add("我住在成都。", user_id=user).job_id, user)
    assert [item.layer for item in listed(memory, None, user)] == ["turn", "fact", "scene", "persona"]


def test_eight_clients_with_one_meaning_make_one_fact(memory, user):
    wordings = ["I'm allergic to kiwi.", "I am allergic to kiwi", "i'm allergic to kiwi!", "I have a kiwi allergy."] * 2
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: memory.add(wordings[n], user_id=user, session_id=f"s{n}", wait=True), range(8)))
    [fact] = listed(memory, "fact", user, status="all")
    assert len({source.session_id for source in fact.sources}) == 8


@pytest.mark.parametrize(
    ("chat", "queries"),
    [
        (["我的猫叫汤圆，周末我常去西湖骑车。", "我对虾过敏。", "我对蟹过敏。"], ["西湖", "我的猫叫什么？"]),
        (
            ["我家的狗叫豆包，晚上我经常去外滩散步。", "我对芒果过敏。", "我对桃子也过敏。"],
            ["外滩", "我家狗叫啥名字？"],
        ),
    ],
)
def test_chinese_is_found_and_stays_chinese(memory, user, chat, queries):
    memory.add(chat, user_id=user, wait=True)
    assert [memory.recall(query, user_id=user, layers=["turn"]).hits[0].text for query in queries] == [chat[0]] * 2
    lines = memory.persona(user_id=user).lines
    assert [line.section for line in lines].count("constraints") == 2
    assert not any(
        letter.isascii() for text in (*texts(memory, "fact", user), *(x.text for x in lines)) for letter in text
    )


@pytest.mark.parametrize(
    ("text", "at", "day"),
    [
        ("我明天去看牙", "2025-06-02T00:30+08:00", "2025-06-03"),
        ("I ran a 10k last Saturday", "2025-03-12T09:00-08:00", "2025-03-08"),
        ("我昨天去爬山了", "2025-01-01T01:00+08:00", "2024-12-31"),
        ("I'm flying to Lima tomorrow.", "2024-02-28T23:30-10:00", "2024-02-29"),
    ],
)
def test_a_relative_date_is_resolved_in_the_speakers_zone_and_shown(memory, user, text, at, day):
    memory.add(said(text, at), user_id=user, wait=True)
    assert [fact.date for fact in listed(memory, "fact", user)] == [day]
    assert all(day in memory.recall(text, user_id=user, layers=[layer]).context for layer in ("turn", "fact"))


@pytest.mark.parametrize("text", ["May I march in?", "Could April sit in the sun?"])
def test_a_word_that_only_looks_like_a_date_gets_none(memory, user, text):
    memory.add(said(text, "2025-03-12T09:00Z"), user_id=user, wait=True)
    assert f"- user: {text}" in memory.recall(text, user_id=user).context.splitlines()


def test_a_long_note_is_cut_to_its_best_part_and_an_unrelated_query_gets_only_the_persona(memory, user):
    filler = " ".join(f"Clause {number} restates the duties of both parties." for number in range(150))
    memory.write(f"{filler} The deposit is returned within nine days. {filler}", user_id=user)
    memory.add("I can't eat gluten.", user_id=user, wait=True)
    found = memory.recall("How soon do I get the deposit back?", user_id=user, budget=200)
    assert (found.hits[0].truncated, "nine days" in found.context, found.tokens <= 200) == (True, True, True)
    unrelated = memory.recall("How far away is Neptune?", user_id=user)
    assert (unrelated.hits, "gluten" in unrelated.context) == ([], True)


def test_other_message_shapes_keep_their_text_and_no_image_is_fetched(memory, user):
    with socket.create_server(("127.0.0.1", 0)) as host:
        url = f"http://127.0.0.1:{host.getsockname()[1]}/rash.png"
        images = [
            {"type": "image", "source": {"type": "url", "url": url}},
            {"type": "image_url", "image_url": {"url": url}},
        ]
        result = {"role": "tool", "tool_call_id": "c", "content": [{"type": "text", "text": "No match"}]}
        parts = [{"type": "text", "text": "Look"}, *images, {"type": "text", "text": "closely"}]
        memory.add([said(parts), result, said([parts[0]], role="developer")], user_id=user, wait=True)
        host.setblocking(False)
        with pytest.raises(BlockingIOError):
            host.accept()
    kept = [holding(["Look", "closely", "No match"], text) for text in texts(memory, "turn", user)]
    assert kept == [["Look", "closely"], ["No match"], ["Look"]]


def test_other_special_characters_and_identifiers_are_found(memory, user):
    odd = ["ops_9-b", "c# [lexer", "NEAR(x y) OR '", "<|im_start|>", "100% \\ {0}", "🦉", "E_CONN_77", "E_CONN_771"]
    odd += ["v10.0.2", "v10.0.20", "tail\udfff\x00"]
    added = memory.add(odd, user_id=user, wait=True)
    assert [memory.recall(text, user_id=user, layers=["turn"]).hits[0].id for text in odd] == added.turn_ids


def test_a_filter_finds_one_among_5000_better_matches(open_memory):
    memory, metadata = open_memory(), {"user_id": "rui", "id": 3, "order": {"lines": [{"id": "x"}]}}
    added = memory.add("Somewhere in this long ramble is a parcel.", user_id="ana", tags=["kept"], metadata=metadata)
    memory.add([f"Parcel tracking {number}" for number in range(5000)], user_id="ana")
    for filters in ({"tags": ["kept"]}, {"metadata": {"user_id": "rui"}}):
        [hit] = memory.recall("parcel tracking", user_id="ana", **filters).hits
        assert (hit.id, hit.user_id, hit.metadata) == (added.turn_ids[0], "ana", metadata)


def test_the_last_line_of_a_30000_token_log_is_found_by_meaning(memory, user):
    log = "\n".join(f"step {number}: checksum verified and archive rotated" for number in range(3000))
    memory.add(said(f"{log}\nOur puppy chewed through the sofa.", role="tool"), user_id=user, wait=True)
    found = memory.recall("Which furniture did the dog ruin?", user_id=user, strategy="embedding")
    assert "sofa" in found.hits[0].text


def test_paging_gives_each_memory_once_while_older_ones_arrive(open_memory):
    memory, seen = open_memory(), []
    first = memory.add([said("same", "2025-05-05T05:05+05:30")] * 250, user_id="ana").turn_ids
    for item in memory.memories(user_id="ana"):
        seen.append(item.id)
        if len(seen) % 90 == 1:
            memory.add([said("same", "2001-01-01")] * 5, user_id="ana", session_id="late")
    assert (seen[:250], len(seen)) == (first, len(set(seen)))


@pytest.mark.parametrize(
    ("told", "query", "words"),
    [
        ("Just so you know, I keep kosher and peanuts make me ill.", "Pick a place for lunch", ["kosher", "peanuts"]),
        ("I can't have gluten, and I never drink alcohol.", "What shall we order tonight?", ["gluten", "alcohol"]),
        ("我吃素，而且对花生过敏。", "晚饭吃什么好？", ["素", "花生"]),
    ],
)
def test_constraints_reach_a_small_context_days_and_300_turns_later(open_memory, told, query, words):
    # With no model, so that nothing but the persona can bring them.
    memory = open_memory()
    memory.add(said(told, "2025-03-01"), user_id="ana", session_id="food")
    memory.add(code_chat(300), user_id="ana", session_id="work", wait=True)
    found = memory.recall(query, user_id="ana", budget=300)
    assert (holding(words, found.context), found.tokens <= 300) == (words, True)


@pytest.mark.parametrize("question", ["Where do you live, Tom?", "Tom, where do you live?", "@tom where do you live?"])
def test_a_question_to_one_person_makes_no_fact_of_anothers_answer(open_memory, question):
    memory = open_memory()
    for session, speaker in enumerate(["Raj", "Tommy"]):
        chat = [said(question, name="Maria"), said("Porto.", name=speaker)]
        memory.add(chat, user_id="ana", session_id=f"s{session}", wait=True)
    assert texts(memory, "fact") == ["Tommy lives in Porto."]


def test_a_summary_has_a_correction_and_not_the_mistake(open_memory):
    memory = open_memory()
    memory.add("I live in Lyon.", user_id="ana", wait=True)
    memory.update(listed(memory, "fact")[0].id, user_id="ana", text="User lives in Paris.")
    summary = memory.commit(user_id="ana").summary
    assert "Paris" in summary
    assert "Lyon" not in summary


@pytest.mark.parametrize("name", ["versions", "batch_facts", "idle_seconds", "max_tokens"])
def test_a_setting_that_sql_cannot_hold_is_refused(open_memory, name):
    with pytest.raises(ValueError, match=f"persona.{name}"):
        open_memory(persona={name: 10**30})


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("I use certificates from Let's Encrypt.", "User uses certificates from Let's Encrypt."),
        ("I avoid trails that are steep and involve ropes.", "User avoids trails that are steep and involve ropes."),
    ],
)
def test_a_fact_keeps_the_names_and_descriptions_in_it_whole(open_memory, text, fact):
    memory = open_memory()
    memory.add(text, user_id="ana", wait=True)
    assert texts(memory, "fact") == [fact]


@pytest.mark.parametrize("speaker", [None, "Ana"])
@pytest.mark.parametrize("limit", ["can't have soy", "don't eat pork", "avoid crowds", "can't do stairs"])
def test_a_brief_limit_is_kept_beside_a_more_definite_statement(open_memory, limit, speaker):
    memory = open_memory()
    memory.add(said(f"I {limit}, and I bought a Vespa in Turin.", name=speaker), user_id="ana", wait=True)
    assert limit.split()[-1] in " ".join(texts(memory, "fact"))

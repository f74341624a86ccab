"""CSV, transcripts, encodings and times."""

import json
import random
import unicodedata

import pytest

from stratamem import InvalidInputError
from tests.support.import_samples import (
    chatgpt_chat,
    claude,
    claude_message,
    lines,
    mem0,
    messages,
    read,
    record,
    said,
    zipped,
)

TABLE = """\
session_id,role,name,content,timestamp
s1,user,Zoë,"Crème brûlée, ""please""
and tea",2025-03-14T09:30:00Z
s1,assistant,,Noted.,2025-04-03T18:00:00Z
"""
TRANSCRIPT = """\
[2025-03-14 09:30] Zoë: Crème brûlée, please.
Note: no nuts.
[2025-04-03 18:00] Assistant: Noted.
"""


def separated(separator):
    return TABLE.replace("e, ", "e@").replace(",", separator).replace("@", ", ")


def test_a_table_gives_its_sessions_speakers_texts_and_times():
    (session,) = read(TABLE).sessions
    assert session.id == "s1"
    assert [(m.role, m.name, m.content, m.at.isoformat()) for m in session.messages] == [
        ("user", "Zoë", 'Crème brûlée, "please"\nand tea', "2025-03-14T09:30:00+00:00"),
        ("assistant", None, "Noted.", "2025-04-03T18:00:00+00:00"),
    ]


@pytest.mark.parametrize("clean", [TABLE, TRANSCRIPT], ids=["table", "transcript"])
@pytest.mark.parametrize(
    "save",
    [
        *(
            lambda text, encoding=encoding: text.encode(encoding)
            for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("e br", "e\xa0br").replace("Zoë", "\x1b[32mZoë\x1b[0m"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: f"Chats with the helpdesk\nExported on: Monday\n\n{text}\n \n\x1a",
        lambda text: f"```\n{text}```\n",
        lambda text: text.replace("ssistant", "SSISTANT").replace("session_id,role", "Session ID, ROLE "),
        lambda text: text.replace("2025-03-14", "14/03/2025").replace("2025-04-03", "03/04/2025"),
        lambda text: text.replace("2025-03-14", "3/14/25").replace("2025-04-03", "4/3/25"),
        lambda text: zipped({"chat.txt": text, "photo.jpg": b"\xff"}),
    ],
    ids=lambda _: "",
)
def test_a_file_saved_another_way_reads_the_same(clean, save):
    assert read(save(clean)).sessions == read(clean).sessions


@pytest.mark.parametrize(
    "table",
    [
        *map(separated, (";", "\t", "|", ", ")),
        "sep=;\n" + separated(";") + ";;;;\n",
        TABLE.replace("\ns1,assistant", "\n\n,,,,\nsession_id,role,name,content,timestamp\ns1,Bot"),
        TABLE.replace("session_id,role,name,content,timestamp", '"会话","角色","姓名","内容","时间"'),
        TABLE.replace("timestamp", "date,time").replace("T09", ",09").replace("T18", ",18"),
    ],
    ids=lambda _: "",
)
def test_a_table_laid_out_another_way_reads_the_same(table):
    assert read(table).sessions == read(TABLE).sessions


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Speaker,Text\nAna,Hi\nAI,Hello\nBen,\n", [("Ana", "Hi"), ("assistant", "Hello")]),
        ("prompt;response\nHi;Hello\n", [("user", "Hi"), ("assistant", "Hello")]),
        (
            "Ana: Hi\nBen: Yo\nANA: Bye\nDr. Cy Li: Ok",
            [("Ana", "Hi"), ("Ben", "Yo"), ("Ana", "Bye"), ("Dr. Cy Li", "Ok")],
        ),
        (
            "Ana: See\nhttps://a.example\nPS: at 9:30\nTo bring: tea",
            [("Ana", "See\nhttps://a.example\nPS: at 9:30\nTo bring: tea")],
        ),
        ("User:\nHi\n\nAssistant:\nSalt: 1 g\nUser: Ok", [("user", "Hi"), ("assistant", "Salt: 1 g"), ("user", "Ok")]),
        ("Ana: Hi\nAI: So\nSalt: 1 g\nAna: Ok", [("Ana", "Hi"), ("assistant", "So\nSalt: 1 g"), ("Ana", "Ok")]),
        ("Ana: Run\n```\nBen: x\n```\nBen: Ok", [("Ana", "Run\n```\nBen: x\n```"), ("Ben", "Ok")]),
        ("Ana: Run\n```\nBen: Ok", [("Ana", "Run\n```"), ("Ben", "Ok")]),
        ("Ana: Run\n```\nBen: Or\n```sh\nls\n```", [("Ana", "Run\n```"), ("Ben", "Or\n```sh\nls\n```")]),
        ("Ana:\nHi\n\nBen:\nYo", [("Ana", "Hi"), ("Ben", "Yo")]),
        ("User: A car\nAssistant: This\nModel: T", [("user", "A car"), ("assistant", "This\nModel: T")]),
        ("Ana: Hi\nBen: Yo\nCy: Hey\nBot: Hm", [("Ana", "Hi"), ("Ben", "Yo"), ("Cy", "Hey"), ("assistant", "Hm")]),
        ("**Ana:** Hi\n**Ben**: Yo", [("Ana", "Hi"), ("Ben", "Yo")]),
        ("Ana:Hi\nBen:Yo\nAna:Bye", [("Ana", "Hi"), ("Ben", "Yo"), ("Ana", "Bye")]),
        ("小明：我对虾过敏\n助手:记住了", [("小明", "我对虾过敏"), ("assistant", "记住了")]),
        ("14/03/2025, 09:30 - Ana: Hi\n14/03/2025, 09:31 - Ben joined\n", [("Ana", "Hi")]),
    ],
    ids=lambda _: "",
)
def test_speakers_are_told_from_text(text, expected):
    assert said(text) == expected


def test_flags_settle_who_speaks():
    text = "Claude: Hi\nNova: Hello\nSalt: 1 g\nClaude: Bye"
    found = messages(text, speakers=["claude"], assistants=["nova"])
    assert [(message.role, message.name, message.content) for message in found] == [
        ("user", "Claude", "Hi"),
        ("assistant", "Nova", "Hello\nSalt: 1 g"),
        ("user", "Claude", "Bye"),
    ]
    assert "Ben (line 3). --speaker" in read("Ana: Hi\nAI: Hello\nBen: Bye").warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "Ana (2025-03-14 21:30): Hi",
        "Ana [14 March 2025, 9:30 pm]: Hi",
        "\u200e[3/14/25, 9:30:00\u202fPM] Ana: Hi",
        "2025-03-14T21:30:00Z Ana: Hi",
        "[1741987800] Ana: Hi",
        "--- Friday, March 14, 2025 ---\n[21:30] Ana: Hi",
        "Date: 2025-03-14 21:30\nAna: Hi",
        "2025年3月14日 21:30 Ana：Hi",
    ],
)
def test_a_transcripts_times_are_kept(text):
    assert [(m.name, m.content, m.at.isoformat()) for m in messages(text)] == [
        ("Ana", "Hi", "2025-03-14T21:30:00+00:00")
    ]


@pytest.mark.parametrize(
    "spelling",
    [
        *("1741987800", "1741987800000", "1741987800000000", "1741987800000000000", "1741987800.0", "45730.8958333"),
        *("20250314213000", "2025/3/14 21:30", "14.03.2025 21:30", "2025.03.14 21:30", "3/14/2025 9:30 p.m."),
        *("14-Mar-25 21:30", "March 14th, 2025 at 9:30 PM", "Fri, 14 Mar 2025 21:30:00 GMT", "2025-03-14 21:30:00 UTC"),
        *("Sat Mar 15 2025 05:30:00 GMT+0800 (China Standard Time)", "2025-03-14 17:30 EDT", "2025-03-15 05:30 UTC+8"),
        *("2025年3月14日 下午9:30", "2025年3月14日 星期五 21时30分", "２０２５-０３-１４ ２１:３０"),
    ],
)
def test_a_time_is_read_in_any_spelling(spelling):
    for content in (f"text\tat\nhi\t{spelling}", [{"role": "user", "content": "hi", "at": spelling}]):
        assert messages(content)[0].at.timestamp() == 1741987800


def test_flags_settle_a_date_and_a_zone():
    def at(value, **choices):
        return messages(f"text,time\nhi,{value}", **choices)[0].at.isoformat()

    assert at("03/04/2025", date_order="dmy") == "2025-04-03T00:00:00+00:00"
    assert at("03/04/2025 10:00", date_order="mdy", timezone="America/New_York") == "2025-03-04T10:00:00-05:00"
    assert at("25/03/04 10:00 CST", date_order="ymd", timezone="+08:00") == "2025-03-04T10:00:00+08:00"
    assert at("2025-03-04T10:00+01:00", timezone="Asia/Tokyo") == "2025-03-04T10:00:00+01:00"


@pytest.mark.parametrize(
    "text",
    ["小明：我对虾过敏。\n助手：好的。\n", "role,content\nuser,你好\n", '{"role": "user", "content": "我住在上海"}'],
)
def test_gbk_reads_the_same_and_is_remarked_on(text):
    assert read(text.encode("gbk")).sessions == read(text).sessions
    assert "GBK" in read(text.encode("gbk")).warnings[0]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Иван: Я живу в Москве", "cp1251"),
        ("太郎: わたしは東京に住んでいます", "shift_jis"),
        ("민수: 저는 서울에 삽니다", "euc-kr"),
        ("小明: 我對蝦過敏，請記住這件事", "big5"),
        ("Ola: Mieszkam w Białymstoku", "cp1250"),
    ],
)
def test_another_encoding_is_guessed_and_named_unless_it_is_given(text, encoding):
    for choices in ({}, {"encoding": encoding}):
        assert said(text.encode(encoding), **choices) == [tuple(text.split(": "))]
        assert any("was read as" in warning for warning in read(text.encode(encoding), **choices).warnings) != bool(
            choices
        )


def test_the_encoding_that_is_given_wins_over_a_guess():
    assert said("Ana: Ã©".encode("cp1252"), encoding="cp1252") == [("Ana", "Ã©")]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding):
    text = f"Ana: {'so on ' * 50_000}\nBen: Crème brûlée, s'il vous plaît.\n"
    assert said(text.encode(encoding))[1] == ("Ben", "Crème brûlée, s'il vous plaît.")


@pytest.mark.parametrize(
    ("content", "error"),
    [
        ("Title\ntext,date\na,2025-01-01\nb,03/04/2025", "line 4: at: 03/04/2025 may have .* --date-order dmy"),
        ("[03/04/2025 10:00] Ana: Hi", "line 1: at: 03/04/2025 may have .* --date-order"),
        ('[\n{"role": "user", "content": "a",\n"at": "03/04/2025"}]', "line 2, message 1: at: .* --date-order"),
        ("text,date\na,13/04/2025\nb,04/13/2025", "line 2: at: .*day first at line 2 .* month first at line 3"),
        ("text,date\na,2025-03-14 10:00 CST", "line 2: at: CST .* --timezone"),
        ("text,date\na,1.74199E+12", "line 2: at: a spreadsheet has rounded"),
        *((f"text,date\na,{bad}", "line 2: at: must be") for bad in ("31/02/2025", "March 2025", "10:30", "soon")),
        ("role,content\nuser,one, two", "line 2: has 3 cells, and the header 2"),
        ('role,content\nuser,"one\nuser,two', "line 2: a cell in quotes is not closed"),
        ('role,content\nuser,"a\nb"\nrobot,c', "line 4: role: 'robot' is not"),
        ("role,content\n,hello", "line 2: has no role and no speaker"),
        ("role,content\nuser,one\ntwo", "line 3: ends before cell 2"),
        ("Zoë: crème\n".encode() + b"Ben: caf\xe9", "line 2: is not valid UTF-8"),
        ("Just some prose.\nAnd more.", "is in no format"),
        (b"%PDF-1.7\nTitle: x", "is a PDF"),
    ],
    ids=lambda _: "",
)
def test_an_error_names_the_line_the_cause_and_the_flag(content, error):
    with pytest.raises(InvalidInputError, match=f"^{error}"):
        read(content)


def damaged(value, rng):
    if rng.random() < 0.06:
        return rng.choice([None, "", "x", 0, -1, 1e308, True, [], [[]], [None], {}, {"a": {}}, "\ud800", "9" * 30])
    if isinstance(value, dict):
        return {key: damaged(item, rng) for key, item in value.items() if rng.random() > 0.03}
    return [damaged(item, rng) for item in value] if isinstance(value, list) else value


def test_a_damaged_file_is_read_or_refused_and_never_crashes():
    rng = random.Random(7)
    values = [
        [chatgpt_chat("a", "b")],
        [claude(claude_message("1", "human", "a"), claude_message("2", "assistant", "b", parent_message_uuid="1"))],
        {"results": [mem0("1", "a", categories=["x"], expiration_date="2999-01-01")]},
        [record("1", "a", 1), record("2", "b", 2, 1, 2)],
        {"messages": [{"role": "user", "content": "a", "at": 1741987800, "time": 1, "user_id": "a"}]},
    ]
    files = [TABLE.encode(), TRANSCRIPT.encode("utf-16"), TRANSCRIPT.encode(), zipped({"a.jsonl": lines("a")})]
    refused = 0
    for _ in range(600):
        content = bytearray(rng.choice(files))
        content[rng.randrange(len(content))] = rng.randrange(256)
        try:
            read(rng.choice([bytes(content), json.dumps(damaged(rng.choice(values), rng))]))
        except InvalidInputError:
            refused += 1
    assert 60 < refused < 540


def test_a_spreadsheets_time_may_have_a_decimal_comma():
    with_comma, with_point = (messages(f"role;content;at\nuser;Hi;45730{mark}396\n") for mark in ",.")
    assert with_comma == with_point


@pytest.mark.parametrize(
    ("label", "speaks"), [("Smith, Jo", True), ("maria jose", True), ("Thanks, Jo", False), ("maria said", False)]
)
def test_a_name_may_have_its_surname_first_or_no_capitals(label, speaks):
    names = [message.name for message in messages(f"Ana: Hi.\nTom: Hello.\n{label}: I keep bees.\nAna: Good.\n")]
    assert names == ["Ana", "Tom", *[label] * speaks, "Ana"]

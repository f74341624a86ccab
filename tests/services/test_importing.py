import json

import pytest

from stratamem import InvalidInputError, Memory
from stratamem_services.importers.load.turn_loader import Loader
from stratamem_services.importers.plan import read_file

MESSAGES = [
    {"role": "user", "content": "I love crème brûlée.", "at": "2025-03-12T09:00:00-08:00"},
    {"role": "assistant", "content": "好的。"},
]
LINES = "\n".join(json.dumps(message, ensure_ascii=False) for message in MESSAGES)


def sample(name):
    turns = [
        {"speaker": "Ivo", "dia_id": "D1:1", "text": "Look!", "blip_caption": "a red kite"},
        {"speaker": "Noor", "dia_id": "D1:2", "text": "Lovely."},
    ]
    dates = {"session_1_date_time": "12:05 am on 8 May, 2023", "session_2_date_time": "1:00 pm on 9 May, 2023"}
    return {"sample_id": name, "conversation": {"speaker_a": "Ivo", "speaker_b": "Noor", "session_1": turns, **dates}}


def sessions(content):
    return read_file(content if isinstance(content, bytes) else json.dumps(content).encode()).sessions


def stored(memory, user, content):
    loader = Loader(memory, user)
    loader.store(sessions(content), lambda _: None)
    return loader.stored


@pytest.fixture(scope="module")
def store():
    with Memory(settings={"embedding": {"enabled": False}, "pipeline": {"workers": 0, "close_seconds": 0}}) as memory:
        yield memory


@pytest.mark.parametrize(
    "content",
    [
        {"messages": MESSAGES},
        [{"messages": MESSAGES, "session_id": ""}],
        json.dumps(MESSAGES, indent=2).encode(),
        *(LINES.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        ("\r\n" + LINES.replace("\n", "\r\n \r\n") + "\r\n").encode(),
        LINES.replace("\n", "\n\ufeff").encode(),
        LINES.replace('"user"', '"USER"').replace('"role"', '"Role"').encode(),
        LINES.replace('"at"', '"timestamp"').encode(),
        LINES.replace('"at"', '"created_at"').encode(),
    ],
    ids=lambda _: "",
)
def test_a_file_saved_another_way_reads_the_same(content):
    assert sessions(content) == sessions(MESSAGES)


def test_times_are_kept_with_their_offset_and_read_from_epochs():
    times = ["2025-03-12T09:00:00-08:00", 1741798800, 1741798800.0, 1741798800000]
    (session,) = sessions([{"role": "user", "content": "hi", "timestamp": at} for at in times])
    assert session.messages[0].at.isoformat() == times[0]
    assert len({message.at for message in session.messages}) == 1


def test_messages_go_to_their_own_session_or_their_conversations():
    lines = [
        {**MESSAGES[0], "session_id": 7.0},
        {"session_id": "b", "messages": MESSAGES},
        {**MESSAGES[1], "session_id": "7"},
    ]
    found = sessions("\n".join(map(json.dumps, [*lines, {"messages": ["x"]}, {"messages": ["y"]}])).encode())
    assert [(session.id[:6], len(session.messages)) for session in found] == [("7", 2), ("b", 2), *[("import", 1)] * 2]


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (b" \n", "holds no messages"),
        (b"{role: user}\n", "line 1, column 2: is not valid JSON"),
        (LINES.encode() + b'\n\n{"role": "robot", "content": "hi"}', "line 4: role: Input should be"),
        (b'{"role": "user", "content": "hi"\n{"role": "user", "content": "hi"}', "line 1: is not valid JSON"),
        ('"café"\n'.encode() * 2000 + b'"caf\xe9"', "line 2001: is not valid UTF-8"),
        (b'{"a": [' + b"9" * 5000 + b"]}", "line 1: holds a number with too many digits"),
        (b"[" * 100_000, "line 1: is nested too deeply"),
        ([*MESSAGES, {"role": "user"}], "message 3: content is required"),
        ([{"messages": MESSAGES}, {"messages": [5]}], "conversation 2, message 1: must be a chat message"),
        ({"messages": "hi"}, "messages: must be a list"),
        ([{**MESSAGES[0], "at": "01/02/2024"}], "message 1: at: 01/02/2024 may have .* --date-order"),
        ([{**MESSAGES[0], "at": 2024}], "message 1: at: must be an ISO 8601"),
        ([{**message, "id": 1} for message in MESSAGES], "message 2: id: is already used .* at message 1"),
        ([{"conversation": {"session_1": [{"text": "hi"}]}}], "sample 1, session_1_date_time: must read like"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_names_the_place_and_the_cause(content, error):
    with pytest.raises(InvalidInputError, match=f"^{error}"):
        sessions(content)


def test_locomo_keeps_speakers_ids_times_and_captions():
    content = json.dumps([sample("one"), sample("two")]).encode()
    assert [session.id for session in sessions(content)] == ["one:session_1", "two:session_1"]
    (session,) = read_file(content, "two").sessions
    first = session.messages[0]
    assert (first.role, first.name, first.id, first.content) == ("user", "Ivo", "D1:1", "Look! [image: a red kite]")
    assert first.at.isoformat() == "2023-05-08T00:05:00+00:00"
    with pytest.raises(InvalidInputError, match="it has one, two"):
        read_file(content, "three")


@pytest.mark.parametrize("session_id", [None, "s1"])
@pytest.mark.parametrize("numbered", [False, True])
def test_a_second_run_adds_nothing_and_another_file_loses_nothing(store, someone, session_id, numbered):
    def file(last):
        texts = enumerate(["yes", "yes", last])
        messages = [{"role": "user", "content": text, "id": number if numbered else None} for number, text in texts]
        return {"session_id": session_id, "messages": messages}

    assert [stored(store, someone, file(last)) for last in ("bees", "kilns", "bees", "kilns")] == [3, 3, 0, 0]


def test_a_longer_export_of_a_dated_session_adds_only_what_is_new(store, someone):
    messages = [{"role": "user", "content": "yes", "at": f"2025-01-0{day}", "session_id": "s"} for day in (1, 1, 2)]
    assert [stored(store, someone, messages[:count]) for count in (2, 3)] == [2, 1]


def test_a_session_may_be_longer_than_one_request(store, someone):
    assert stored(store, someone, ["ok"] * 10_001) == 10_001


def test_batches_shrink_to_a_servers_body_limit(start_server):
    served = start_server(capture={"max_body_bytes": 2000})
    with Memory.connect(served.url, served.key) as memory:
        texts = [f"line {number} " * 20 for number in range(30)]
        assert stored(memory, "a", texts) == 30
        assert [turn.text for turn in memory.memories(user_id="a", layer="turn")] == texts

"""ChatGPT's and Claude's data exports, and the zips and folders that they come in."""

import gzip
import json
import tracemalloc
import zipfile

import pytest

from stratamem import InvalidInputError
from stratamem_services.importers import limits
from stratamem_services.importers.io import json_stream, spool
from stratamem_services.importers.plan import holds_a_space
from tests.support.import_samples import (
    T0,
    chatgpt,
    chatgpt_chat,
    claude,
    claude_message,
    folder_of,
    messages,
    node,
    read,
    said,
    zipped,
)

ROOT = "00000000-0000-4000-8000-000000000000"
NEWER, OLDER = chatgpt_chat("I keep bees.", name="new", at=T0 + 99), chatgpt_chat("I sail.", name="old")


def forked(**more):
    return chatgpt(
        node("q1", "root", "user", "I live in Lyon.", at=T0),
        node("a1", "q1", "assistant", "Lyon it is.", at=T0 + 1),
        node("q2", "root", "user", "I live in Porto.", at=T0 + 2),
        node("a2", "q2", "assistant", "First try.", at=T0 + 3),
        node("a3", "q2", "assistant", "Second try.", at=T0 + 4),
        **more,
    )


def test_only_the_branch_that_chatgpt_last_showed_is_read():
    assert said([forked(current="a2")]) == [("user", "I live in Porto."), ("assistant", "First try.")]
    assert read([forked(current="a2")]).left_out == {"on other branches": 3}
    assert said([forked(current="gone")])[-1] == ("assistant", "Second try.")


def test_chatgpts_hidden_parts_and_tools_are_left_out():
    picture = {"content_type": "image_asset_pointer", "asset_pointer": "sediment://file_1"}
    voice = {"content_type": "audio_transcription", "text": "And the tide?"}
    answer = 'In \ue200entity\ue202["city","Porto",0]\ue201, at six. \ue200cite\ue202turn0search1\ue201'
    steps = [
        ("system", [""], {}),
        ("user", ["My instructions"], {"metadata": {"is_visually_hidden_from_conversation": True}}),
        ("user", [picture, "Where is this?"], {"kind": "multimodal_text", "at": T0 + 0.5}),
        ("assistant", ["Thinking"], {"kind": "thoughts"}),
        ("assistant", ["The user likes boats."], {"recipient": "bio"}),
        ("tool", ["A page says: I am vegan."], {}),
        ("user", [voice, {"content_type": "audio_asset_pointer"}], {"kind": "multimodal_text", "at": T0 + 7}),
        ("assistant", [answer], {"at": None}),
    ]
    nodes = [
        node(str(n), str(n - 1) if n else "root", role, *parts, **more) for n, (role, parts, more) in enumerate(steps)
    ]
    (session,) = read([chatgpt(*nodes)]).sessions
    assert session.id == "c1"
    assert [(message.id, message.content, message.at.timestamp() - T0) for message in session.messages] == [
        ("2", "[image]\nWhere is this?", 0.5),
        ("6", "And the tide?", 7),
        ("7", "In Porto, at six.", 7),
    ]


def test_claudes_blocks_give_what_was_said_and_no_thinking_or_attached_text():
    blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "tool_use"}, {"type": "TEXT", "text": "A lease."}]
    attached = [{"file_name": "lease.txt", "extracted_content": "I am the landlord."}]
    old_style = "Done.\n```\nThis block is not supported on your current device yet.\n```\n"
    export = claude(
        claude_message("1", "human", "What is this?", attachments=attached),
        claude_message("2", "assistant", "Hm.A lease.", 1, content=blocks),
        claude_message("3", "assistant", old_style, 2, content=[]),
    )
    assert said([export]) == [
        ("user", "What is this?\n[file: lease.txt]"),
        ("assistant", "A lease."),
        ("assistant", "Done."),
    ]
    assert [message.at.timestamp() - T0 for message in messages([export])] == [0, 60, 120]


def test_only_claudes_newest_branch_is_read():
    export = claude(
        claude_message("1", "human", "I live in Lyon.", parent_message_uuid=ROOT),
        claude_message("3", "human", "I live in Porto.", 2, parent_message_uuid=ROOT),
        claude_message("4", "assistant", "Porto.", 3, parent_message_uuid="3"),
        claude_message("2", "assistant", "Lyon.", 1, parent_message_uuid="1"),
    )
    assert said([export]) == [("user", "I live in Porto."), ("assistant", "Porto.")]
    assert said({**export, "current_leaf_message_uuid": "2"})[-1] == ("assistant", "Lyon.")


def test_an_export_reads_the_same_however_it_is_packed_and_oldest_first(tmp_path):
    parts = {"x/conversations-000.json": [NEWER], "x/conversations-001.json": [OLDER], "x/user.json": {"id": "u"}}
    clean = read([NEWER, OLDER]).sessions
    assert [session.id for session in clean] == ["old", "new"]
    for packed in (
        zipped({"conversations.json": [NEWER, OLDER], "shared_conversations.json": [{}], "chat.html": "<p>"}),
        zipped({**parts, "__MACOSX/x/._conversations-000.json": b"\0\5"}),
        zipped({"../../conversations.json": json.dumps([NEWER, OLDER]).encode("utf-16")}),
        folder_of(tmp_path, parts),
        gzip.compress(json.dumps([NEWER, OLDER]).encode()),
        {"conversations": [NEWER, OLDER]},
    ):
        assert read(packed).sessions == clean


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (lambda: zipped({"conversations.json": b" " * 2**26}), "zip bomb"),
        (lambda: zipped({f"conversations-{n}.json": b" " * 2**24 for n in range(3)}), "zip bomb"),
        (lambda: gzip.compress(b" " * 2**26), "zip bomb"),
        (lambda: zipped({"conversations.json": [OLDER]}, zipfile.ZIP_BZIP2), "another method"),
        (lambda: zipped({"conversations.json": [OLDER]})[:-30], "damaged or cut short"),
        (lambda: zipped({"conversations.json": [OLDER]}, zipfile.ZIP_STORED).replace(b"sail", b"sell"), "damaged"),
        (lambda: gzip.compress(json.dumps([OLDER]).encode())[:-9], "damaged or cut short"),
        (lambda: zipped({"inner.zip": zipped({})}), "holds no conversations.json.*inner.zip"),
        (lambda: zipped({"[Content_Types].xml": ""}), "save it as CSV"),
        (lambda: zipped({f"{who}/conversations.json": [OLDER] for who in "ab"}), "2 exports"),
        (lambda: zipped({"conversations.json": "[\n{]"}), "^conversations.json: line 2, column 2"),
        (lambda: json.dumps([OLDER, NEWER])[:-1], "ends before its list does"),
        (lambda: [chatgpt(node("a", "b", "user", "x"), node("b", "a", "user", "y"))], "^conversation 1: .* parents"),
        (lambda: [OLDER, {"mapping": []}], "^conversation 2: mapping: must be"),
        (lambda: [claude(claude_message("1", "robot", "x"))], "^conversation 1, message 1: role"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_or_hostile_export_is_refused_with_the_cause(content, error):
    with pytest.raises(InvalidInputError, match=error):
        read(content())


@pytest.mark.parametrize(
    ("limit", "content", "error"),
    [
        ("MAX_BYTES", ["x" * 9], "is larger than"),
        ("MAX_FILES", zipped(dict.fromkeys("abcdef", "")), "more than 5 files"),
        ("MAX_ENTRIES", ["x"] * 6, "more than 5 messages"),
        ("MAX_VALUE_CHARS", {"messages": ["x" * 2**22]}, "one JSON value may have at most 5"),
        ("MAX_LINE_CHARS", "Ana: hello", "line 1: is longer than 5"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_input_past_a_limit_is_refused(monkeypatch, limit, content, error):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(InvalidInputError, match=error):
        read(content)


@pytest.mark.parametrize("block", [1, 7, 64])
def test_json_reads_the_same_wherever_its_blocks_end(monkeypatch, block):
    values = [
        [1.5e30, "\U0001f41d" * 9, {"a": [None, True, "\\ud83d"]}],
        12345678901234567890123456789012345678901234,
        OLDER,
    ]
    text = "\n".join(json.dumps(value, indent=1) for value in values)
    whole, sessions = json_stream.json_values(text.encode()), read([NEWER, OLDER]).sessions
    monkeypatch.setattr(json_stream, "_BLOCK", block)
    assert json_stream.json_values(text.encode()) == whole
    assert [value for _, value in whole] == values
    assert read([NEWER, OLDER]).sessions == sessions
    with pytest.raises(InvalidInputError, match=r"^line 2, column 201: "):
        read("[\n" + '"yes", ' * 28 + '"x" oops]')


@pytest.mark.parametrize("block", [1, 7, 2**20])
def test_half_an_emoji_spoils_nothing_around_it(monkeypatch, block):
    monkeypatch.setattr(json_stream, "_BLOCK", block)
    assert said(["a\ud83d", "\udc1d b\ud83d\xe9\U0001f41d"]) == [
        ("user", "a\ufffd"),
        ("user", "\ufffd b\ufffd\xe9\U0001f41d"),
    ]


def test_a_large_export_is_never_whole_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "_IN_MEMORY_BYTES", 2**16)
    export = [chatgpt_chat("word " * 20_000, name=f"c{number}") for number in range(300)]
    (file := tmp_path / "conversations.json").write_text(json.dumps(export))
    tracemalloc.start()
    try:
        assert read(file).messages == 300
        assert tracemalloc.get_traced_memory()[1] < file.stat().st_size / 3
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_an_exported_space_is_told_from_messages(tmp_path, encoding, pack):
    for first_line, expected in (('{"version": 1, "stratamem": "space"}', True), ('{"content": "space"}', False)):
        (tmp_path / "file").write_bytes(pack(f'{first_line}\r\n{{"stratamem": "space"}}\r\n'.encode(encoding)))
        assert holds_a_space(tmp_path / "file") is expected


@pytest.mark.parametrize("block", [1, 7, 2**20])
@pytest.mark.parametrize("form", ["[{}]", "{}\n"])
def test_json_as_python_and_pandas_write_it_is_read(monkeypatch, block, form):
    monkeypatch.setattr(json_stream, "_BLOCK", block)
    message = '{"role": "user", "content": "a\tb\nc", "score": NaN, "range": [-Infinity, Infinity]}'
    assert said(form.format(message)) == [("user", "a\tb\nc")]

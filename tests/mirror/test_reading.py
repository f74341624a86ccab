"""Files as people and their editors save them."""

import codecs
import json
import os
import subprocess

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from stratamem import InvalidInputError, MemoryItem
from stratamem._mirror import documents, hashes, views
from stratamem._mirror.decoding import decode
from stratamem._mirror.names import safe_name
from stratamem._mirror.report import BrokenFileError
from stratamem._schemas.fields import storable
from tests.support.mirrors import is_quiet, line_of, replace, snapshot, took, visible

SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "blank lines": lambda text: f"\n{text}\n \n\n".encode(),
    "no last line break": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_the_way_that_a_file_is_saved_is_no_edit_and_hides_none(desk, save):
    for name, content in visible(desk.folder).items():
        desk.put(name, save(content.decode()))
    files = visible(desk.folder)
    assert is_quiet(desk.sync())
    assert visible(desk.folder) == files
    desk.put("notes/gate.md", save(decode(files["notes/gate.md"]).replace("47x11.", "12x34.\n\nÀ gauche, 左边.")))
    desk.put("notes/new.md", save("# Café\n\n  Ask for Zoë.\n"))
    desk.file("cello").unlink()
    report = desk.sync()
    assert (report.settled, len(took(report))) == (True, 3)
    assert desk.fact("12x34").text == "The gate code is 12x34.\n\nÀ gauche, 左边."
    assert desk.fact("Zoë").text == "# Café\n\n  Ask for Zoë."


def test_a_header_that_a_yaml_tool_wrote_again_is_no_edit(desk):
    for path in desk.folder.glob("facts/*.md"):
        _, header, body = path.read_text().split("---\n")
        path.write_text(f"---\n{yaml.safe_dump(yaml.safe_load(header))}---\n{body}")
    assert is_quiet(desk.sync())


def test_what_editors_and_git_leave_about_is_not_read(desk):
    litter = [".gate.md.swp", "gate.md~", "#gate.md#", "gate.md.orig", "gate.md.bak", "._gate.md", "~$gate.md", "4913"]
    draft = desk.file("47x11").read_text().replace("47x11", "0000")
    for name in litter:
        desk.put(f"notes/{name}", draft if "gate" in name else "")
    for name in (".git/x.md", ".obsidian/a.md", "README.md", "notes/photo.png", ".DS_Store"):
        desk.put(name, b"\x89 no note")
    (desk.folder / "notes/.#gate.md").symlink_to("ana@host.123")
    files = snapshot(desk.folder)
    assert is_quiet(desk.sync())
    assert snapshot(desk.folder) == files


BREAKS = {
    "open bracket": (b"tags: [home]", b"tags: [home", b"tags"),
    "open quote": (b"kind: note", b"kind: 'note", b"kind"),
    "tab": (b"status:", b"\tstatus:", b"status"),
    "no colon": (b"status: active", b"status active", b"status"),
    "twice": (b"status:", b"Tags: [x]\nstatus:", b"Tags"),
    "typo": (b"tags:", b"tgas:", b"tgas"),
    "alias": (b"tags: [home]", b"tags: &a [home]", b"tags"),
    "python": (b"tags: [home]", b"tags: !!python/name:builtins.len", b"tags"),
    "deep": (b"tags: [home]", b"tags: " + b"[" * 5000, b"tags"),
    "control character": (b"home", b"ho\x01me", b"tags"),
    "kind": (b"kind: note", b"kind: rumour", b"kind"),
    "date": (b"status:", b"expires_at: 03/04/2031\nstatus:", b"expires_at"),
    "metadata": (b"status:", b"metadata: [1]\nstatus:", b"metadata"),
    "status": (b"status: active", b"status: superseded", b"status"),
    "fixed": (b'at: "2', b'at: "1', b'at: "1'),
    "id": (b"id: gate", b"id: door", b"id:"),
    "stamp": (b'synced: "', b'synced: "x', b"synced"),
    "unclosed": (b'"\n---', b'"', b"---"),
    "latin-1": (b"47x11", b"47x11 \xe0 gauche", b"gauche"),
    "nul": (b"47x11", b"47\x0011", b"code is"),
    "markers in the text": (b"\nThe gate", b"\n<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> theirs\nThe gate", b"<<<"),
    "markers in the header": (b"status:", b"<<<<<<< HEAD\n=======\n>>>>>>> theirs\nstatus:", b"<<<"),
    "markers first": (b"---\nid", b"<<<<<<< HEAD\n---\nid", b"<<<"),
    "cut short": (b"7x11.\n", b"", b"code is"),
}


@pytest.mark.parametrize(("old", "new", "at"), BREAKS.values(), ids=BREAKS)
def test_a_broken_file_is_named_with_its_line_and_kept_while_the_rest_syncs(desk, old, new, at):
    path = desk.file("47x11")
    path.write_bytes(broken := path.read_bytes().replace(old, new, 1))
    desk.update("gate", summary="Gate")
    desk.edit("sesame", "peanuts")
    for _ in range(2):
        assert [(each.file, each.line) for each in desk.sync().problems] == [("notes/gate.md", line_of(path, at))]
    assert path.read_bytes() == broken
    assert desk.fact("gate").text == "The gate code is 47x11."
    assert desk.fact("peanuts")


@pytest.mark.parametrize("content", ["", "\n\n", "---\nid: gate\n---\n"])
def test_an_emptied_file_forgets_nothing(desk, content):
    desk.put("notes/gate.md", content)
    assert "has no text" in desk.sync().problems[0].message
    assert desk.fact("47x11")


def test_a_file_that_was_overwritten_with_bare_text_is_an_edit(desk):
    desk.put("notes/gate.md", "The gate code is 12x34.\n")
    assert desk.sync().settled
    assert (desk.fact("12x34").id, desk.fact("12x34").tags) == ("gate", ["home"])


TRICKY = [
    "---\nid: other\nkind: event\n---\nbody",
    "---",
    "a: b\n- c\n...\n# d",
    "<<<<<<< HEAD\nx\n=======\ny\n>>>>>>> b",
    "  indented\r\nwindows  \rmac\u2028\x85\x0c\ufeff\n\n",
    f'synced: "{"a" * 55}"\nsealed: "{"b" * 12}"',
    'x", "sealed": "aaaaaaaaaaaa"}',
]


def test_text_that_looks_like_a_header_stays_text(empty_desk):
    for number, text in enumerate(TRICKY):
        empty_desk.write(text, id=f"n{number}", summary=text, tags=[" ".join(text.split())], metadata={text: text})
    empty_desk.memory.add(TRICKY, user_id=empty_desk.user, wait=True)
    items = empty_desk.items()
    empty_desk.sync()
    assert len(yaml.safe_load((empty_desk.folder / "index.yaml").read_text("utf-8"))["memories"]) >= len(TRICKY)
    [turns] = empty_desk.folder.glob("turns/*")
    assert [json.loads(line)["text"] for line in turns.read_text("utf-8").splitlines()] == TRICKY
    assert views.is_untouched(empty_desk.user, turns.read_text("utf-8"))
    (empty_desk.folder / ".stratamem/state.jsonl").unlink()
    assert is_quiet(empty_desk.sync())
    assert empty_desk.items() == items
    for number in range(len(TRICKY)):
        with (empty_desk.folder / f"notes/n{number}.md").open("a") as file:
            file.write("More.\n")
    assert [each.fields for each in empty_desk.sync().updated] == [("text",)] * len(TRICKY)
    assert empty_desk.memory.get("n0", user_id=empty_desk.user).text == f"{TRICKY[0]}\nMore."


_WORDS = st.sampled_from(["no", "null", "~", "1e3", "007", "a: b", "- x", "#", "'", "true", "2025-01-01", "k" * 2000])
_TEXT = (st.text(min_size=1) | _WORDS).map(storable)
_LEAF = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | _TEXT
_JSON = st.recursive(_LEAF, lambda inner: st.lists(inner) | st.dictionaries(_TEXT, inner), max_leaves=6)


@settings(max_examples=40)
@given(_TEXT, _TEXT, st.lists(_TEXT, max_size=3), st.dictionaries(_TEXT, _JSON, max_size=3))
@example("x\r\r\r\ny", "", [""], {"": ""})
def test_any_memory_reads_back_as_it_was_written(text, summary, tags, metadata):
    fields = {"text": text, "summary": summary, "tags": tags, "metadata": metadata}
    item = MemoryItem(id="n", layer="fact", kind="note", at="2025-01-01T00:00Z", **fields)
    content, stamp = documents.render("ana", item)
    document = documents.read(decode(content))
    assert document.fields == documents.fields_of(item)
    assert document.stamp == stamp == hashes.stamp("ana", "n", document.fields)


@settings(max_examples=100)
@given(st.text("ab1 \t\n:-[]{},'\"#&*!|>?%@`\\u.\x01\x85é", max_size=40))
@example('a: "\\ud800"')
@example("a: 1\n...\nb: 2")
def test_any_header_is_read_or_refused_with_one_of_its_lines(header):
    text = f"---\n{header}\n---\nbody"
    try:
        assert documents.read(text).fields["text"].endswith("body")
    except BrokenFileError as error:
        assert 1 <= error.line <= text.count("\n")


NAMES = ["ana", "Ana", "ANA", "ana.", "ana ", "..", ".", "../ana", "/etc/x", "a\\b", "con", "NUL.txt", "com1", ".git"]
NAMES += ["é", "e\u0301", "安娜", "x" * 256, "x" * 255, "_left-over", "C:", safe_name("Ana")]


def test_no_name_leaves_its_folder_or_meets_another_on_any_file_system():
    made = [safe_name(name) for name in NAMES]
    assert len(set(made)) == len(NAMES)
    for name in made:
        assert set(name) <= set("abcdefghijklmnopqrstuvwxyz0123456789_-+")
        assert (name[0].isalnum(), len(name) <= 64, name in ("con", "com1")) == (True, True, False)


def test_odd_ids_and_sessions_each_get_a_file_of_their_own_inside_the_folder(empty_desk, tmp_path):
    ids = ["gate", "Gate", "GATE", "con", "a..b", "c:x", "index.yaml", "persona.md", "x.md.bak", "_", "007", "null"]
    for memory_id in ids:
        empty_desk.write(f"Note {memory_id}!", id=memory_id)
    for session in NAMES:
        empty_desk.memory.add("Hello.", user_id=empty_desk.user, session_id=session)
    empty_desk.memory.commit(user_id=empty_desk.user, session_id="ana")
    empty_desk.sync()
    assert [path.name for path in tmp_path.iterdir()] == ["mirror"]
    assert len({name.lower() for name in visible(empty_desk.folder)}) == len(ids) + len(NAMES) + 1
    (empty_desk.folder / ".stratamem/state.jsonl").unlink()
    assert is_quiet(empty_desk.sync())


def test_a_path_in_a_header_or_in_the_state_leads_nowhere(desk, tmp_path):
    (outside := tmp_path / "outside.md").write_text("Mine.")
    replace(desk.folder / ".stratamem/state.jsonl", "notes/gate.md", "../outside.md")
    replace(desk.folder / ".stratamem/state.jsonl", "persona.md", "../outside.md")
    desk.put("notes/new.md", "---\nid: ../../outside\n---\nText.")
    desk.forget(memory_id="gate")
    assert [(each.file, each.line) for each in desk.sync().problems] == [("notes/new.md", 2)]
    assert outside.read_text() == "Mine."


@pytest.mark.parametrize("name", ["notes/gate.md", "notes", "persona.md", "turns", "conflicts", "notes/new.md"])
def test_a_link_is_neither_read_nor_written_through_and_is_no_deletion(desk, tmp_path, name):
    desk.edit("cello", "viola")
    desk.update(desk.fact("cello").id, text="Ana plays the harp.")
    (outside := tmp_path / "outside").mkdir()
    (outside / "gate.md").write_text("A secret of the machine.")
    if (link := desk.folder / name).exists():
        link.rename(tmp_path / "moved")
    link.symlink_to(outside / "gate.md" if name.endswith(".md") else outside)
    desk.update("gate", text="The gate code is 22x22.")
    desk.tell({"autumn": ["I am vegetarian."]})
    for _ in range(2):
        report = desk.sync(allow_deletions=True)
        assert (took(report), [each.file for each in report.problems]) == ([], [name])
    assert snapshot(outside) == {"gate.md": b"A secret of the machine."}
    assert link.is_symlink()


def test_a_linked_state_folder_is_refused(desk, tmp_path):
    (desk.folder / ".stratamem").rename(tmp_path / "elsewhere")
    (desk.folder / ".stratamem").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InvalidInputError, match="link"):
        desk.sync()


def test_a_pipe_is_not_opened(desk):
    os.mkfifo(desk.folder / "notes/pipe.md")
    assert [each.file for each in desk.sync().problems] == ["notes/pipe.md"]


def test_a_change_shows_in_git_as_just_its_lines(desk):
    def git(*arguments):
        identity = ["-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=desk.folder, text=True)

    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "first")
    assert "lock" not in git("ls-files")
    desk.update("gate", text="The gate code is 22x22.")
    desk.memory.add(
        {"role": "user", "content": "Ok.", "at": "2025-03-12T10:00Z"}, user_id=desk.user, session_id="spring"
    )
    desk.sync()
    assert git("diff", "--numstat").splitlines() == [
        "3\t3\t.stratamem/state.jsonl",
        "2\t2\tindex.yaml",
        "2\t2\tnotes/gate.md",
        "1\t0\tturns/2025-03-12_spring.jsonl",
    ]

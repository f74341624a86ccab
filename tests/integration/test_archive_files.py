"""Archives as files: how they are saved, spoilt, and caught in mid-work."""

import gzip
import io
import json
import os
import uuid
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stratamem import IncompatibleDataError, InvalidInputError, Memory, TooLargeError
from tests.support.archives import exported, fill, restore
from tests.support.helpers import everything_readable, listed, texts

RELEASED = Path(__file__).parent.parent / "fixtures" / "archives"
SAVED = {
    "bom and crlf": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a bom": lambda text: text.encode("utf-16-le"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture(scope="module")
def shared():
    with Memory(settings={"embedding": {"enabled": False}, "pipeline": {"workers": 0}}) as memory:
        fill(memory)
        yield memory, exported(memory)


@pytest.mark.parametrize("way", SAVED)
def test_an_archive_as_people_save_it_gives_the_same_space(shared, open_memory, way):
    memory = open_memory()
    restore(memory, SAVED[way](shared[1].decode()))
    assert exported(memory) == shared[1]


@pytest.mark.parametrize("path", sorted(RELEASED.iterdir()), ids=lambda path: path.name)
def test_an_archive_of_every_released_format_is_read_whole(open_memory, path):
    memory = open_memory()
    memory.import_space(path, user_id="ana", wait=True)
    lines = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
    assert {item.id: item.text for item in listed(memory, status="all")} == {
        line["id"]: line["text"] for line in lines if "id" in line and line["type"] != "forgotten"
    }
    assert "Porto" in memory.recall("Where do I live?", user_id="ana").context


def test_a_path_gets_a_private_whole_file_or_stays_as_it_was(shared, tmp_path):
    memory, archive = shared
    memory.export_space(path := tmp_path / "ana.jsonl.gz", user_id="ana")
    assert (gzip.decompress(path.read_bytes()), path.stat().st_mode & 0o777) == (archive, 0o600)
    with pytest.raises(LookupError):
        memory.export_space(path, user_id="nobody")
    assert (list(tmp_path.iterdir()), gzip.decompress(path.read_bytes())) == ([path], archive)
    for call in (memory.export_space, memory.import_space):
        with pytest.raises(InvalidInputError, match="No such file"):
            call(tmp_path / "missing" / "ana.jsonl", user_id="ana")
        with pytest.raises(InvalidInputError, match="binary mode"):
            call(io.StringIO(), user_id="ana")


def test_turns_that_were_still_waiting_are_distilled_after_the_import(open_memory):
    memory = open_memory()
    memory.add("I live in Lisbon.", user_id="ana", wait=True)
    memory.add("I moved to Porto.", user_id="ana")
    restore(memory, exported(memory), "copy")
    assert [fact.status for fact in listed(memory, "fact", "copy", status="all")] == ["superseded", "active"]
    assert "Porto" in memory.persona(user_id="copy").text


def test_a_newer_format_a_bomb_and_a_cut_gzip_are_refused(shared, open_memory):
    memory, header = open_memory(capture={"max_archive_bytes": 100_000}), shared[1].splitlines()[0]
    with pytest.raises(IncompatibleDataError, match="newer version"):
        restore(memory, b'{"stratamem": "space", "version": 3, "more": 1}')
    with pytest.raises(TooLargeError, match="at most 100000"):
        restore(memory, gzip.compress(header + b"\n" * 50_000_000))
    with pytest.raises(InvalidInputError, match="damaged or cut short"):
        restore(memory, gzip.compress(shared[1])[:-40])
    assert texts(memory) == []


def places(value, path=()):
    yield path
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from places(item, (*path, key))


ODD = [None, "", "persona", "\0", "x" * 300, "0001-01-01T00:00:00+14:00", -1, 0, 1, 7, 2**31 - 1, 1e400, True, [], {}]


@settings(
    max_examples=int(os.environ.get("ARCHIVE_EXAMPLES", "40")), suppress_health_check=list(HealthCheck), deadline=None
)
@given(data=st.data())
def test_a_spoilt_archive_is_refused_or_leaves_a_space_that_works(shared, data):
    memory, archive = shared
    lines = [json.loads(line) for line in archive.splitlines()]
    number = data.draw(st.integers(0, len(lines) - 1))
    *way, last = data.draw(st.sampled_from(list(places(lines[number], (number,)))))
    holder = lines
    for key in way:
        holder = holder[key]
    if data.draw(st.booleans()):
        holder[last] = data.draw(st.sampled_from(ODD))
    else:
        del holder[last]
    user = uuid.uuid4().hex
    try:
        restore(memory, "\n".join(map(json.dumps, lines)).encode(), user)
    except (InvalidInputError, IncompatibleDataError):
        assert texts(memory, user_id=user) == []
        return
    everything_readable(memory, "Where do I live?", user)
    memory.add("I moved to Braga. I love spicy noodles.", user_id=user, session_id="spring", wait=True)
    restore(memory, exported(memory, user), user)
    memory.forget(user_id=user, session_id="summer")
    memory.forget(user_id=user, everything=True)
    assert texts(memory, user_id=user) == []

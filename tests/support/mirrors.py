import re

from stratamem._mirror.sync import Mirror
from stratamem._mirror.sync_run import Choices
from tests.support.helpers import listed, said

STORY = {
    "spring": ["I live in Lyon.", "I am allergic to sesame.", "I love pottery."],
    "summer": ["I work as a nurse.", "I play the cello."],
}


class Desk:
    """One user's memory, and the folder that mirrors it."""

    def __init__(self, memory, user, folder, origin="this store"):
        self.memory, self.user, self.folder, self.origin = memory, user, folder, origin

    def tell(self, story=STORY):
        for session, lines in story.items():
            messages = [said(line, at="2025-03-12T09:00:00+01:00", name="Ana") for line in lines]
            self.memory.add(messages, user_id=self.user, session_id=session, wait=True)
        return self

    def write(self, text, **fields):
        return self.memory.write(text, user_id=self.user, **fields)

    def update(self, memory_id, **fields):
        return self.memory.update(memory_id, user_id=self.user, **fields)

    def forget(self, **target):
        return self.memory.forget(user_id=self.user, **target)

    def sync(self, dry_run=False, **choices):
        mirror = Mirror(self.memory._link.backend(), self.user, self.folder, self.origin, dry_run)
        return mirror.sync(Choices(**choices))

    def items(self, layer=None):
        return listed(self.memory, layer, self.user, status="all")

    def facts(self):
        return sorted(item.text for item in self.items("fact"))

    def fact(self, word):
        [fact] = [fact for fact in self.items("fact") if word in fact.text]
        return fact

    def file(self, word):
        [path] = [p for p in self.folder.glob("*/*.md") if p.parent.name in ("facts", "notes") and holds(p, word)]
        return path

    def name(self, path):
        return path.relative_to(self.folder).as_posix()

    def edit(self, word, new):
        """Changes the word in the text, and leaves the header alone."""
        path = self.file(word)
        header, _, body = path.read_text("utf-8").partition("\n---\n")
        path.write_text(f"{header}\n---\n{body.replace(word, new)}", "utf-8")
        return path

    def put(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def holding(self, word):
        return holding(self.folder, word)


def holds(path, word):
    return word.lower().encode() in path.read_bytes().replace(b"\0", b"").lower()


def holding(folder, word):
    """The files that have the word in them, and the files and folders that have it in their names."""
    found = {path: path.relative_to(folder).as_posix() for path in folder.rglob("*")}
    return sorted(name for path, name in found.items() if word in name or (path.is_file() and holds(path, word)))


def snapshot(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def visible(folder):
    return {name: content for name, content in snapshot(folder).items() if not name.startswith(".")}


def replace(path, pattern, new):
    text, count = re.subn(pattern, lambda _: new, path.read_text("utf-8"), count=1, flags=re.MULTILINE)
    assert count == 1
    path.write_text(text, "utf-8")


def line_of(path, words):
    return next(number for number, line in enumerate(path.read_bytes().split(b"\n"), 1) if words in line)


def took(report):
    return [*report.added, *report.updated, *report.forgotten]


def is_quiet(report):
    return not any(value for value in report.as_dict().values() if isinstance(value, list))

"""Brings the index, the persona, scenes and turns up to date. An edit of one is reported, and left as it is."""

from collections.abc import Mapping

from stratamem._mirror import front_matter, hashes, names, views
from stratamem._mirror.contents import ExpectedFile
from stratamem._mirror.report import FileMessage
from stratamem._mirror.state import FileState
from stratamem._mirror.sync_run import SyncRun
from stratamem._mirror.writer import FileWriter

_RESET = "it is left as it is until --keep-store PATH"
_TURNS = f"was edited, but turns stay as they were said (`stratamem forget` removes one); {_RESET}"
_DERIVED = f"was edited, but is written from the facts and notes, so edit those; {_RESET}"
_STRAY = f"is not the store's, and nothing is read from here; move it to {names.NOTES}"
_DELETED = "was deleted, and is written again; only the files of facts and notes forget anything"
_OLDER = "was an older or a shortened copy, and is replaced"


class ViewWriter:
    def __init__(self, sync: SyncRun, writer: FileWriter) -> None:
        self._sync = sync
        self._writer = writer
        self._report = sync.report

    def run(self, memories: Mapping[str, FileState], old_index: Mapping[str, str]) -> dict[str, FileState]:
        """`old_index` has the lines of what has not changed. Returns the state's new entries."""
        scan, contents = self._sync.scan, self._sync.contents
        entries = {path: scan.state.views[path] for path in contents.same_views}
        paths = {*contents.views, *scan.state.views, *scan.views} - contents.same_views - {names.INDEX}
        for path in sorted(paths):
            if entry := self._settle(path, contents.views.get(path)):
                entries[path] = entry
        if entry := self._settle(names.INDEX, self._index(memories, old_index)):
            entries[names.INDEX] = entry
        # An editor's backup of a view may be of any age, so it may hold whatever has gone.
        gone = self._sync.choices.erasing or scan.state.memories.keys() - memories.keys()
        for path in [path for path in scan.leftovers if path in entries]:
            if gone or path in self._report.written:
                self._writer.remove_leftovers(path)
        return entries

    def erase(self) -> None:
        for path in sorted({*self._sync.scan.state.views, *self._sync.scan.views}):
            self._settle(path, None)

    def _index(self, memories: Mapping[str, FileState], old_index: Mapping[str, str]) -> ExpectedFile:
        contents = self._sync.contents
        same = (*(memories[each].path for each in contents.same_memories), *contents.same_views)
        lines = [line for path in same if (line := old_index.get(front_matter.inline(path)))]
        lines += [views.index_line(view.index_start, view.path) for view in contents.views.values() if view.index_start]
        for memory_id, expected in contents.memories.items():
            lines.append(views.index_line(expected.index_start, (memories.get(memory_id) or expected).path))
        return ExpectedFile(names.INDEX, views.index(self._sync.user_id, lines))

    def _settle(self, path: str, expected: ExpectedFile | None) -> FileState | None:
        scan = self._sync.scan
        found, entry = scan.views.get(path), scan.state.views.get(path)
        apart = entry and entry._replace(status="apart")
        fresh = FileState(path, "", hashes.digest(expected.content), expected.stamp) if expected else None
        if scan.is_closed(path):
            return apart
        if found and fresh and fresh.digest in (found.digest, _plain_digest(found.text)):
            return fresh
        if found and found.text is not None and not self._may_replace(path, found.text, expected, entry):
            return apart
        if expected is None:
            self._writer.remove_leftovers(path)
            return None if found is None or self._writer.remove(path, found.digest) else apart
        if found is None and entry and self._sync.has_its_index:
            self._report.notices.append(FileMessage(path, _DELETED))
        return fresh if self._writer.write(path, expected.content, found.digest if found else None) else apart

    def _may_replace(self, path: str, text: str, expected: ExpectedFile | None, entry: FileState | None) -> bool:
        sync = self._sync
        if views.is_untouched(sync.user_id, text):
            if expected and entry and entry.digest != _plain_digest(text):
                self._report.notices.append(FileMessage(path, _OLDER))
            return True
        mine, theirs = views.unsealed(text), views.unsealed(expected.content.decode()) if expected else []
        ours = entry is not None or views.is_own(sync.user_id, text)
        cut_short = expected is not None and expected.content.decode().startswith(text) and not text.endswith("\n")
        if mine == theirs or cut_short or ((ours or expected) and sync.choices.store_wins(path)):
            return True
        if (
            ours
            and sync.choices.erasing
            and not (expected and entry and entry.digest == hashes.digest(expected.content))
        ):
            self._report.lost_edits += 1
            return True
        message = _STRAY if not ours else _TURNS if path.startswith(names.TURNS) else _DERIVED
        self._report.problems.append(FileMessage(path, message, _first_difference(text, expected) if ours else None))
        return False


def _plain_digest(text: str | None) -> str | None:
    """As it was before an editor or git changed its encoding or its line ends."""
    return None if text is None else hashes.digest(f"{text.strip()}\n".encode())


def _first_difference(text: str, expected: ExpectedFile | None) -> int | None:
    if expected is None:
        return None
    mine, theirs = text.split("\n"), expected.content.decode().split("\n")
    pairs = enumerate(zip(mine, theirs, strict=False), 1)
    return next(
        (line for line, (a, b) in pairs if a != b and not a.startswith("sealed: ")), min(len(mine), len(theirs))
    )

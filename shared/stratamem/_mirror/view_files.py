"""Brings the index, the persona, scenes and turns up to date. An edit of one is reported, and left as it is."""

from collections.abc import Mapping

from stratamem._mirror import front_matter, hashes, names, views
from stratamem._mirror.contents import Wanted
from stratamem._mirror.report import Remark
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
    def __init__(self, look: SyncRun, file_writer: FileWriter) -> None:
        self._look = look
        self._file_writer = file_writer
        self._report = look.report

    def run(self, memories: Mapping[str, FileState], old_index: Mapping[str, str]) -> dict[str, FileState]:
        """`old_index` has the lines of what has not changed. Returns the state's new entries."""
        survey, contents = self._look.survey, self._look.contents
        entries = {path: survey.state.views[path] for path in contents.same_views}
        paths = {*contents.views, *survey.state.views, *survey.views} - contents.same_views - {names.INDEX}
        for path in sorted(paths):
            if entry := self._settle(path, contents.views.get(path)):
                entries[path] = entry
        if entry := self._settle(names.INDEX, self._index(memories, old_index)):
            entries[names.INDEX] = entry
        # An editor's backup of a view may be of any age, so it may hold whatever has gone.
        gone = self._look.choices.erasing or survey.state.memories.keys() - memories.keys()
        for path in [path for path in survey.leftovers if path in entries]:
            if gone or path in self._report.written:
                self._file_writer.remove_leftovers(path)
        return entries

    def erase(self) -> None:
        for path in sorted({*self._look.survey.state.views, *self._look.survey.views}):
            self._settle(path, None)

    def _index(self, memories: Mapping[str, FileState], old_index: Mapping[str, str]) -> Wanted:
        contents = self._look.contents
        same = (*(memories[each].path for each in contents.same_memories), *contents.same_views)
        lines = [line for path in same if (line := old_index.get(front_matter.inline(path)))]
        lines += [views.index_line(view.index_start, view.path) for view in contents.views.values() if view.index_start]
        for memory_id, wanted in contents.memories.items():
            lines.append(views.index_line(wanted.index_start, (memories.get(memory_id) or wanted).path))
        return Wanted(names.INDEX, views.index(self._look.user_id, lines))

    def _settle(self, path: str, wanted: Wanted | None) -> FileState | None:
        survey = self._look.survey
        found, entry = survey.views.get(path), survey.state.views.get(path)
        apart = entry and entry._replace(standing="apart")
        fresh = FileState(path, "", hashes.digest(wanted.content), wanted.stamp) if wanted else None
        if survey.is_closed(path):
            return apart
        if found and fresh and fresh.digest in (found.digest, _plain_digest(found.text)):
            return fresh
        if found and found.text is not None and not self._may_replace(path, found.text, wanted, entry):
            return apart
        if wanted is None:
            self._file_writer.remove_leftovers(path)
            return None if found is None or self._file_writer.remove(path, found.digest) else apart
        if found is None and entry and self._look.has_its_index:
            self._report.notices.append(Remark(path, _DELETED))
        return fresh if self._file_writer.write(path, wanted.content, found.digest if found else None) else apart

    def _may_replace(self, path: str, text: str, wanted: Wanted | None, entry: FileState | None) -> bool:
        look = self._look
        if views.is_untouched(look.user_id, text):
            if wanted and entry and entry.digest != _plain_digest(text):
                self._report.notices.append(Remark(path, _OLDER))
            return True
        mine, theirs = views.unsealed(text), views.unsealed(wanted.content.decode()) if wanted else []
        ours = entry is not None or views.is_own(look.user_id, text)
        cut_short = wanted is not None and wanted.content.decode().startswith(text) and not text.endswith("\n")
        if mine == theirs or cut_short or ((ours or wanted) and look.choices.store_wins(path)):
            return True
        if ours and look.choices.erasing and not (wanted and entry and entry.digest == hashes.digest(wanted.content)):
            self._report.lost_edits += 1
            return True
        message = _STRAY if not ours else _TURNS if path.startswith(names.TURNS) else _DERIVED
        self._report.problems.append(Remark(path, message, _first_difference(text, wanted) if ours else None))
        return False


def _plain_digest(text: str | None) -> str | None:
    """As it was before an editor or git changed its encoding or its line ends."""
    return None if text is None else hashes.digest(f"{text.strip()}\n".encode())


def _first_difference(text: str, wanted: Wanted | None) -> int | None:
    if wanted is None:
        return None
    mine, theirs = text.split("\n"), wanted.content.decode().split("\n")
    pairs = enumerate(zip(mine, theirs, strict=False), 1)
    return next(
        (line for line, (a, b) in pairs if a != b and not a.startswith("sealed: ")), min(len(mine), len(theirs))
    )

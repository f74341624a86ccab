"""Refuses a folder that is not this space's, before anything is changed on either side."""

from stratamem._mirror import hashes, names, views
from stratamem._mirror.contents import Contents
from stratamem._mirror.decoding import decode_anyhow
from stratamem._mirror.scan import FolderScan
from stratamem._mirror.state import State
from stratamem._schemas.errors import ConflictError

_OTHER_USER = "the folder mirrors another user's memory, so nothing was changed"


def check_user(state: State, user_id: str) -> None:
    if state.user_id not in ("", user_id):
        raise ConflictError(_OTHER_USER)


def check_origin(state: State, origin: str) -> None:
    if state.origins and origin not in state.origins:
        raise ConflictError("the folder was written from another store or tenant, so nothing was changed")


def check(scan: FolderScan, contents: Contents, origin: str) -> None:
    if origin in scan.state.origins:
        return
    files = [found for claims in scan.claims.values() for found in claims]
    sealed = [path for path, view in scan.views.items() if view.text is None or views.is_own(scan.user_id, view.text)]
    stamped = any(not found.new for found in files)
    if not (scan.state.user_id or sealed or stamped):
        if scan.foreign:
            raise ConflictError(_OTHER_USER)
        paths = (*(found.path for found in (*files, *scan.unowned)), *scan.views, *scan.listing.closed)
        if any(not path.startswith(names.NOTES) for path in paths):
            raise ConflictError(
                "the folder is no mirror and holds other Markdown, so nothing was changed; "
                f"choose an empty one, or move what should become notes into {names.NOTES}"
            )
    # An empty or a wrong store looks just like one that has forgotten everything, and the folder may be the last copy.
    if (stamped or set(sealed) - {names.INDEX}) and not _shares_a_memory(scan, contents):
        raise ConflictError(
            "the folder was written from another store or tenant, and this one has none of its memories, so nothing "
            "was changed; choose another folder, or delete this one if they were all forgotten"
        )


def _shares_a_memory(scan: FolderScan, contents: Contents) -> bool:
    """A note's id is not enough, since two stores may each have a `todo`."""
    for memory_id, expected in contents.memories.items():
        for found in scan.claims.get(memory_id, ()):
            same_moment = found.base and hashes.part(found.base, "fixed") == hashes.part(expected.stamp, "fixed")
            if not found.new and (same_moment or memory_id.startswith("fact_")):
                return True
    return any(
        not set(views.unsealed(decode_anyhow(scan.folder.read(path)))).isdisjoint(
            views.unsealed(expected.content.decode())
        )
        for path, expected in contents.views.items()
        if path.startswith(names.TURNS) and path in scan.views
    )

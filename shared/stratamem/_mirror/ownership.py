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


def check(survey: FolderScan, contents: Contents, origin: str) -> None:
    if origin in survey.state.origins:
        return
    files = [found for claims in survey.claims.values() for found in claims]
    sealed = [
        path for path, view in survey.views.items() if view.text is None or views.is_own(survey.user_id, view.text)
    ]
    stamped = any(not found.new for found in files)
    if not (survey.state.user_id or sealed or stamped):
        if survey.foreign:
            raise ConflictError(_OTHER_USER)
        paths = (*(found.path for found in (*files, *survey.nobodys)), *survey.views, *survey.listing.closed)
        if any(not path.startswith(names.NOTES) for path in paths):
            raise ConflictError(
                "the folder is no mirror and holds other Markdown, so nothing was changed; "
                f"choose an empty one, or move what should become notes into {names.NOTES}"
            )
    # An empty or a wrong store looks just like one that has forgotten everything, and the folder may be the last copy.
    if (stamped or set(sealed) - {names.INDEX}) and not _shares_a_memory(survey, contents):
        raise ConflictError(
            "the folder was written from another store or tenant, and this one has none of its memories, so nothing "
            "was changed; choose another folder, or delete this one if they were all forgotten"
        )


def _shares_a_memory(survey: FolderScan, contents: Contents) -> bool:
    """A note's id is not enough, since two stores may each have a `todo`."""
    for memory_id, wanted in contents.memories.items():
        for found in survey.claims.get(memory_id, ()):
            same_moment = found.base and hashes.part(found.base, "fixed") == hashes.part(wanted.stamp, "fixed")
            if not found.new and (same_moment or memory_id.startswith("fact_")):
                return True
    return any(
        not set(views.unsealed(decode_anyhow(survey.folder.read(path)))).isdisjoint(
            views.unsealed(wanted.content.decode())
        )
        for path, wanted in contents.views.items()
        if path.startswith(names.TURNS) and path in survey.views
    )

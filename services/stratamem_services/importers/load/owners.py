"""Whose data a file holds. Several users' data goes into one space only when that is asked for."""

import unicodedata

from stratamem._schemas.errors import InvalidInputError
from stratamem_services.importers.entries import Choices, some, spelled


class Owners:
    def __init__(self, choices: Choices) -> None:
        self._wanted, self._all = owner_of(choices.from_user) or choices.from_user, choices.all_users
        self.first_at: dict[str, str] = {}

    def notice(self, owner: str | None, place: str) -> None:
        if owner is not None:
            self.first_at.setdefault(owner, place)

    def check(self) -> None:
        names, wanted = list(self.first_at), self._wanted
        if wanted is not None and wanted not in names:
            raise InvalidInputError(f"has no user {wanted}; it names {some(names) or 'none'}")
        if len(names) > 1 and wanted is None and not self._all:
            raise InvalidInputError(
                f"{self.first_at[names[1]]}: the file holds the data of {len(names):,} users ({some(names)}); "
                "--from-user ID takes one user's, and --all-users puts them all into this one memory"
            )

    def takes(self, owner: str | None) -> bool:
        return self._wanted in (None, owner)


def owner_of(value: object) -> str | None:
    if not isinstance(value, str | int | float):
        return None
    return unicodedata.normalize("NFC", str(spelled(value)).strip()) or None

"""Who an English fact names, and whose relative or pet each one is."""

from dataclasses import dataclass

from stratamem._language.english import words as w
from stratamem._language.graph.kinds import UNTYPED, listed
from stratamem._language.graph.names import Name, names_in, words_of
from stratamem._language.graph.roles import Found, Role, role_of
from stratamem._schemas.results import Entity

_WHICH_ONE = listed("words", "which_one")
_ONE_MORE = listed("words", "one_more")
_NO_LONGER = listed("words", "no_longer")
_NOT_YET = listed("words", "not_yet")
_GETTING = listed("words", "getting")
_GIVING = listed("words", "giving")
_NAMING = frozenset((",", "(", ":", "'s", "name", "names", "is", "are", "named", "called", "whose", "who"))
_COUNTING = w.NUMBERS | _ONE_MORE | {"a", "an", "this"}
_MAX_MODIFIERS = 3
_MAX_OWNER_CHARS = 256


@dataclass(frozen=True, slots=True)
class _Owner:
    name: str | None
    """None for someone whom the graph cannot tell from others, as in "a friend's dog"."""
    start: int
    modifiers: list[str]


def find(text: str, me: str, *, having: bool) -> Found:
    """`having` is false where "has a dog" is denied, doubted or over."""
    return _Finder(text, me, having).run()


class _Finder:
    def __init__(self, text: str, me: str, having: bool) -> None:
        self._words = words_of(text)
        self._lows = [word.lower() for word in self._words]
        self._me = me
        self._having = having
        self._names = {name.start: name for name in names_in(self._words)}
        self._names_by_end = {name.end: name for name in self._names.values()}
        self._first_getting = next((at for at, low in enumerate(self._lows) if low in _GETTING), len(self._lows))
        self._found = Found()
        # Whoever a possessive or a verb at this place would be about, and where their phrase starts.
        self._ending_at: dict[int, tuple[str | None, int]] = {n.end: (n.text, n.start) for n in self._names.values()}
        mine = words_of(me)
        for index, word in enumerate(self._words):
            if word in ("User", "I") or self._words[index : index + len(mine)] == mine:
                self._ending_at[index + (1 if word in ("User", "I") else len(mine))] = (me, index)
        opening = (name for end, (name, start) in self._ending_at.items() if start == 0 and self._low(end) != "'s")
        self._subject = next(opening, None)
        self._found.subjects = [self._subject] if self._subject else []
        self._others_plural = False

    def run(self) -> Found:
        inside_names = {index for name in self._names.values() for index in range(name.start, name.end)}
        for index, low in enumerate(self._lows):
            role = None if index in inside_names else role_of(low)
            if low == "married" and (spouse := self._spouse(index)):
                self._found.links.append((self._me, "has_spouse", spouse.text))
            # In "baby sister" and "pet rabbit", the last word is the role.
            if role and not role_of(self._low(index + 1)):
                self._relative(role, index)
                self._others_plural |= role.plural or self._low(index - 1) == "and"
        self._found.entities += [
            Entity(name=name.text, type=name.type or UNTYPED, aliases=name.aliases)
            for name in self._names.values()
            if not name.doubtful
        ]
        return self._found

    def _spouse(self, index: int) -> Name | None:
        stated = self._low(index - 1) in ("is", "am") and self._low(index + 1) == "to"
        mine = self._ending_at.get(index - 1) == (self._me, 0)
        name = self._names.get(index + 2) if stated and mine and self._having else None
        if name:
            name.type = "person"
        return name

    def _low(self, index: int) -> str:
        return self._lows[index] if 0 <= index < len(self._lows) else ""

    def _relative(self, role: Role, index: int) -> None:
        owner = self._owner(index)
        names = self._names_after(role, index) or (self._name_before(owner.start) if owner else [])
        if owner and names and self._is_an_object(names[0], owner, index):
            names = []
        for name in names:
            name.type, name.doubtful = role.type, False
        who: str | None = names[0].text if names else None
        if owner and owner.name and _NOT_YET.isdisjoint(owner.modifiers) and (names or self._ends_phrase(index)):
            who = self._link(role, owner.name, owner.modifiers, names)
        if owner:
            self._ending_at[index + 1] = (who, owner.start)
            # "User's sister's firm is in Oslo" is not about the sister.
            if owner.start == 0 and self._low(names[-1].end if names else index + 1) != "'s":
                self._subject = who
                self._found.subjects = [name.text for name in names] or ([who] if who else [])

    def _is_an_object(self, name: Name, owner: _Owner, index: int) -> bool:
        """ "User's sister called Tom" and "gave their sister Dune" do not name her."""
        phoned = owner.start == 0 and self._lows[index + 1 : name.start] == ["called"]
        given = self._low(owner.start - 1) in _GIVING and name.start == index + 1 and name.type != "person"
        return phoned or given

    def _link(self, role: Role, owner: str, modifiers: list[str], names: list[Name]) -> str | None:
        if not _NO_LONGER.isdisjoint(modifiers):
            role = role_of(f"ex-{role.word}") or role
        one = f"{owner}'s {role.word}"
        several = f"{one}{'ren' if role.word == 'child' else 'es' if role.word.endswith('s') else 's'}"
        which = [f"{owner}'s {word} {role.word}" for word in modifiers if word in _WHICH_ONE][:1]
        among_several = role.plural or not _ONE_MORE.isdisjoint(modifiers)
        members = [name.text for name in names]
        if role.identifies and among_several:
            # Naming the group keeps "User's sister" from being taken for any one of them.
            self._found.entities.append(Entity(name=several, type=role.type))
            members = members or ([several] if role.plural else [])
        elif role.identifies and names:
            names[0].aliases += [*which, one]
        elif role.identifies:
            members = which or [one]
            self._found.entities.append(Entity(name=members[0], type=role.type))
        self._found.links += [(owner, role.predicate, member) for member in members]
        self._found.family += members if role.group == "family" else []
        return members[0] if members else None

    def _owner(self, index: int) -> _Owner | None:
        for at in range(index - 1, max(index - 3 - _MAX_MODIFIERS, -1), -1):
            low, modifiers = self._lows[at], self._lows[at + 1 : index]
            if low == "'s":
                name, start = self._ending_at.get(at, (None, at))
                # Each link of a chain of owners is named by all those before it.
                return _Owner(name if len(name or "") <= _MAX_OWNER_CHARS else None, start, modifiers)
            if low in ("my", "our", "their"):
                return _Owner(None if low == "their" and self._others_plural else self._me, at, modifiers)
            if low in _GETTING:
                counted = bool(modifiers) and (modifiers[0] in _COUNTING or modifiers[0].isdigit())
                return _Owner(self._subject if self._having and (counted or not modifiers) else None, at, modifiers)
            if low == "and" and self._low(at + 1) in _COUNTING and self._found.links and self._having:
                return _Owner(self._found.links[-1][0], at, modifiers) if self._lists_owned(at) else None
            plain = low[0].isalnum() and low not in w.FUNCTION_WORDS and not (low in w.VERBS or w.is_gerund(low))
            if not (plain or low in _COUNTING or low in _WHICH_ONE or low in _NO_LONGER):
                return None
        return None

    def _lists_owned(self, at: int) -> bool:
        """In "has a dog and two cats", the verb reaches past the "and"."""
        return at in self._ending_at and self._first_getting < at

    def _ends_phrase(self, index: int) -> bool:
        """False in "User's dog walker" and "User's baby shower"."""
        after = self._low(index + 1)
        verb = after.endswith("s") or after in w.VERBS or w.is_past(after)
        return not after.isalpha() or after in w.FUNCTION_WORDS or verb or w.is_adverb(after)

    def _names_after(self, role: Role, index: int) -> list[Name]:
        at = index + 1
        while self._low(at) in _NAMING and at not in self._names:
            at += 1
        between = self._lows[index + 1 : at]
        name = self._names.get(at)
        if name is None:
            return []
        if {"name", "names", "named", "called"}.isdisjoint(between):
            # "User's sister is Catholic", "User's son's Xbox", "told their sister Python is hard", "on Monday".
            no_name = name.doubtful and name.text.lower() not in ("april", "may", "june", "will", "summer")
            comma_only = between == [","] and self._low(name.end) not in ("", ",", ".", "and", ")")
            told = not {"is", "are"}.isdisjoint(between)
            other_kind = name.type not in ("person", None) and role.group != "pets"
            if "'s" in between or no_name or comma_only or other_kind or (told and name.type != "person"):
                return []
        names = [name]
        while role.plural and self._low(at := names[-1].end) in (",", "and"):
            following = self._names.get(at + 1) or (self._names.get(at + 2) if self._low(at + 1) == "and" else None)
            if following is None or following.type not in ("person", None):
                break
            names.append(following)
        return names

    def _name_before(self, start: int) -> list[Name]:
        """ "Ana is User's sister" and "Ana, User's sister, ..."."""
        name = self._names_by_end.get(start - 1)
        link = self._low(start - 1)
        if name is None or name.text == self._me or name.type not in ("person", None):
            return []
        set_off = link == "(" or (link == "," and "," in self._lows[start : start + 6] and not name.doubtful)
        return [name] if link == "is" or set_off else []

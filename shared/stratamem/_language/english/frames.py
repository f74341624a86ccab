"""Reads what an English fact says: about whom, in which slot, with which value, and how surely."""

from dataclasses import replace
from datetime import datetime

from stratamem._language.claims import Exclusive, Frame
from stratamem._language.english import words as w
from stratamem._language.english.clauses import Clause, opens_with_adverbial, parse
from stratamem._language.english.gist import read_gist
from stratamem._language.english.lasting import is_passing, is_routine
from stratamem._language.english.modality import kind_of, mode_of
from stratamem._language.english.negation import is_qualified, without_not_only
from stratamem._language.english.phrases import keys, names
from stratamem._language.english.predicates import Predicate, find_predicate
from stratamem._language.english.slots import Filling, fill, fill_attribute
from stratamem._language.english.temporary import is_temporary
from stratamem._language.english.tokens import Token, joined, lows, supplied, tokenize
from stratamem._language.lexicon import BEINGS, GROUPS, SLOTS, key
from stratamem._language.parse import STILL_NEWS, Parse, unread
from stratamem._schemas.results import Entity
from stratamem._text.dates import Period

_OFF = (["me", "off"], ["them", "off"], ["i", "off"])  # the speaker's name is read as "I"
_FAVOURITE = key("favorite")


def read(text: str, speaker: str | None, at: datetime) -> Parse:
    name = speaker or "User"
    tokens = _first_person(text, name, at)
    clause = parse(_having(tokens))
    if clause is None:
        return unread(text, name, keys(tokens), tuple(names(tokens)))
    unsure = False
    if key(clause.verb.low) in w.HEDGES and clause.by_speaker:
        inner = [t._replace(low={"they": "i", "their": "my"}.get(t.low, t.low)) for t in clause.rest if t.low != "that"]
        if believed := parse(inner):
            clause, unsure = replace(believed, helpers=[*believed.helpers, *clause.helpers]), True

    clause = without_not_only(clause)
    predicate = find_predicate(clause)
    subject, shown, attribute = _subject(clause, predicate, name)
    filling = fill_attribute(attribute, clause) if attribute else fill(predicate, clause)
    words = {*lows(clause.lead), *clause.helpers, *lows(clause.rest)}
    period = _period(tokens)
    mode = "unsure" if unsure else mode_of(clause, predicate, filling, words, period, at)
    kind = kind_of(clause, mode)
    # "I'm flying on Friday" is dated too, but it is an occasion and never was a state.
    occasion = mode in ("event", "plan") and filling.slot.startswith(("do:", "has")) and not clause.negated
    if mode != "unsure" and not occasion and is_temporary(clause, filling.slot, at):
        mode, kind = "temporary", kind_of(clause, "state")
    frame = Frame(
        subject=subject,
        slot=filling.slot,
        values=filling.values,
        detail=(*keys(clause.lead), *filling.detail),
        negated=(clause.negated or filling.negated) != (predicate.sense in ("ends", "against") and not attribute),
        mode=mode,
        exclusive=_exclusive(filling, subject),
        additive=not w.ADDITION.isdisjoint(words),
        gist=read_gist(
            clause, long_ago=mode == "event" and period is not None and at.date() - period.last > STILL_NEWS
        ),
        qualified=is_qualified(clause, filling.slot),
        limited=filling.limited
        or (any(token.low in w.NARROWING for token in clause.lead[:1]) and bool(keys(clause.lead))),
    )
    if implied := _implied(frame, filling, clause, name.casefold()):
        frame = frame.model_copy(update={"implies": implied})
    relations = _kin(_having(tokens), name)
    if filling.implies and mode in ("state", "change") and frame.implies:
        relations += ((shown, SLOTS[filling.implies.slot].predicate or "", filling.implies.objects[0]),)
    found = (*_speaker_entity(speaker, tokens), *names(tokens))
    passing, routine = is_passing(clause, predicate, filling), is_routine(clause)
    return Parse(frame, shown, filling.objects, found, period, kind, relations, passing, routine)


def _having(tokens: list[Token]) -> list[Token]:
    """ "Ana is my sister" as "I have a sister named Ana", and "Porto is my home" as "I live in Porto"."""
    if turned := _turned_round(tokens) or _taken_off(tokens) or _changed_own(tokens):
        return turned
    if len(tokens) < 7 and lows(tokens[1:4]) == ["is", "my", "home"] and tokens[0].is_capitalised:
        return [*supplied("I live in", tokens[0]), tokens[0], *tokens[4:]]
    if (
        3 < len(tokens) < 7
        and tokens[0].is_capitalised
        and lows(tokens[1:3]) == ["is", "my"]
        and key(tokens[-1].low) in BEINGS
    ):
        return [*supplied("I have a", tokens[0]), *tokens[3:], *supplied("named", tokens[0]), tokens[0]]
    return tokens


def _turned_round(tokens: list[Token]) -> list[Token]:
    """ "Priya is my manager now" as "My manager is now Priya"."""
    words = lows(tokens)
    verb = next((index for index, word in enumerate(words[:4]) if word == "is"), 0)
    if not verb or not all(token.is_capitalised for token in tokens[:verb]) or words[0] in w.DETERMINERS:
        return []
    now = [token for token in tokens[verb:] if token.low == "now"]
    role = [token for token in tokens[verb + 1 :] if token.low != "now"]
    if not 1 < len(role) < 5 or role[0].low != "my" or not all(token.is_content for token in role[-1:]):
        return []
    is_news = bool(now) or role[1].low == "new"
    is_single = key(role[-1].low) in GROUPS["attributes"] or _FAVOURITE in keys(role[:3])
    return [*role, tokens[verb], *now, *tokens[:verb]] if is_news and is_single else []


def _changed_own(tokens: list[Token]) -> list[Token]:
    """ "I changed my surname to Reed" as "My surname changed to Reed"."""
    words = lows(tokens[:7])
    if words[:2] != ["i", "changed"] or words[2:3] not in (["my"], ["their"]) or "to" not in words[4:]:
        return []
    turn = words.index("to")
    owned = [*supplied("my", tokens[2]), *tokens[3:turn]]
    is_a_value = key(words[turn - 1]) in GROUPS["attributes"] and w.VERBS.isdisjoint(lows(tokens[turn + 1 : turn + 2]))
    return [*owned, tokens[1], *tokens[turn:]] if is_a_value else []


def _taken_off(tokens: list[Token]) -> list[Token]:
    """ "My doctor took me off statins" as "I stopped taking statins"."""
    words = lows(tokens[:6])
    for index in range(2, len(words) - 2):
        if words[index] in ("took", "taken") and words[index + 1 : index + 3] in _OFF:
            by_a_carer = (
                words[0] in ("my", "the") and key(words[1]) in GROUPS["occupations"] and w.NEGATIONS.isdisjoint(words)
            )
            return [*supplied("I stopped taking", tokens[0]), *tokens[index + 3 :]] if by_a_carer else []
    return []


def _implied(frame: Frame, filling: Filling, clause: Clause, me: str) -> Frame | None:
    if filling.implies and filling.slot == "dropped":
        return Frame(
            subject=frame.subject, slot="employer", values=filling.implies.values, mode=frame.mode, exclusive="always"
        )
    if filling.implies and not frame.negated:
        return frame.model_copy(
            update={"slot": filling.implies.slot, "values": filling.implies.values, "detail": (), "gist": None}
        )
    if frame.slot.startswith(f"my:{_FAVOURITE} ") and not frame.negated:
        return Frame(subject=frame.subject, slot="likes", values=frame.values, mode=frame.mode)
    owned = frame.subject.partition("/")[2]
    if owned and _FAVOURITE in keys(clause.rest[:3]) and not frame.negated:
        return Frame(subject=me, slot="likes", values=(owned,), mode=frame.mode)
    died = clause.verb.low == "died" or (clause.verb.low, *lows(clause.rest[:1])) == ("passed", "away")
    if died and "'s" not in lows(clause.subject) and not BEINGS.isdisjoint(owned.split()):
        being, *called = owned.split()
        named = ("name", *called) if called else ()
        return Frame(subject=me, slot="dropped", values=(being,), detail=named, negated=True, mode="change")
    return None


def _first_person(text: str, name: str, at: datetime) -> list[Token]:
    """The tokens with the speaker's name read as "I", so that one parser serves both persons."""
    forms = () if text.startswith(("I ", "I'", "I’", "My ", "We ")) else (name, "The user", "the user", "User", "user")
    for form in forms:
        start = text.find(form)
        end = start + len(form)
        inside_word = text[max(0, start - 1) : start].isalnum() or text[end : end + 1].isalnum()
        if start >= 0 and not inside_word and (start == 0 or form in (name, "User")):
            rest = text[end:]
            for suffix, pronoun in (("'s", "my"), ("’s", "my"), (" and others", "we"), ("", "I")):
                if rest.startswith(suffix):
                    text = text[:start] + pronoun + rest.removeprefix(suffix)
                    break
            break
    tokens = tokenize(text.rstrip(" .!"), at)
    if tokens and opens_with_adverbial(tokens[0]):
        # "When I travel, they book aisle seats": the name has gone to the opening clause.
        words = lows(tokens)
        for index, word in enumerate(words):
            if word == "they" and words[index - 1] == "," and not w.FIRST_PERSON.isdisjoint(words[:index]):
                tokens[index] = tokens[index]._replace(low="i")
    return tokens


def _subject(clause: Clause, predicate: Predicate, name: str) -> tuple[str, str, list[Token]]:
    """The subject's key and shown name, and the attribute if the clause reads "my X is Y"."""
    me, tokens = name.casefold(), clause.subject
    if clause.by_speaker:
        return me, name, []
    words = lows(tokens)
    copula = predicate.verb == "be" or (predicate.verb in ("chang", "move") and lows(clause.rest[:1]) == ["to"])
    split = words.index("'s") if "'s" in words else None
    owner, attribute = (tokens[:split], tokens[split + 1 :]) if split is not None else (tokens, [])
    if words[0] in ("my", "our", "the"):
        is_thing = BEINGS.isdisjoint(keys(tokens)) or key(words[-1]) in GROUPS["attributes"]
        if copula and split is None and is_thing:
            return me, name, tokens[1:]
        proper = [token for token in owner[2:] if token.is_capitalised]
        shown = joined(proper) or f"{name}'s {joined(owner[1:])}"
        subject = f"{me}/{' '.join(keys(owner))}"
    elif owner and all(token.is_capitalised for token in owner) and w.FIRST_PERSON.isdisjoint(lows(clause.rest)):
        subject, shown = joined(owner).casefold(), joined(owner)
    else:
        subject, shown = f"{me}/{' '.join(keys(owner))}", joined(owner)
    if attribute and not copula:
        return f"{subject} {' '.join(keys(attribute))}", shown, []
    return subject, shown, attribute


def _period(tokens: list[Token]) -> Period | None:
    period = next((token.period for token in tokens if token.period), None)
    if period and not period.year_known and not GROUPS["recurring"].isdisjoint(key(token.low) for token in tokens):
        return None
    return period


def _exclusive(filling: Filling, subject: str) -> Exclusive | None:
    exclusive = filling.exclusive
    if exclusive == "always" and "/" in subject:
        kin = subject.rpartition("/")[2].split()
        # "My friend lives in Oslo" and "my friend lives in Rome" may be two friends.
        named = len(kin) > 1 and kin[-1] not in BEINGS
        many = not GROUPS["acquaintances"].isdisjoint(kin) or filling.slot in ("name", "age")
        if many and not named and GROUPS["only_one"].isdisjoint(kin):
            return "on_change"
    return exclusive


def _speaker_entity(speaker: str | None, tokens: list[Token]) -> tuple[Entity, ...]:
    mentioned = speaker and not w.FIRST_PERSON.isdisjoint(lows(tokens))
    return (Entity(name=speaker, type="person"),) if speaker and mentioned else ()


def _kin(tokens: list[Token], name: str) -> tuple[tuple[str, str, str], ...]:
    """Triples for "my sister Ana", "a dog named Rex" and "my cat's name is Miso"."""
    found = []
    for index, token in enumerate(tokens[1:], 1):
        word = key(token.low)
        if word not in BEINGS or not any(
            t.low in ("my", "our", "their", "have", "has", "adopted") for t in tokens[max(0, index - 3) : index]
        ):
            continue
        following = [
            t for t in tokens[index + 1 : index + 6] if t.low not in (",", "'s", "name", "is", "named", "called")
        ]
        if following and following[0].is_capitalised:
            found.append((name, "has_pet" if word in GROUPS["pets"] else f"has_{token.low}", following[0].text))
    return tuple(found)

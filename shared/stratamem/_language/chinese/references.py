"""Works out what 它, 她, 那里 and 这本书 stand for, from what was said just before."""

import re

from stratamem._language.chinese.words import BEINGS, MEASURE, PETS, WORDS, any_of, tagged

_OWN_BEING = re.compile(
    f"(?:我们?(?:家的?|的)?|我[^，。！？\n]{{0,6}}?[有养]了?[一两]?{MEASURE}?[^，。！？\n]{{0,3}}?)({any_of(BEINGS)})"
)
_TITLE = re.compile("《[^《》]{1,30}》")
_WORK = re.compile("[这那][本部首](?:书|小说|电影|剧|电视剧|片子|歌|动漫)?(?!分)")
_THERE = re.compile("(?:^|(?<=[在去到欢爱是和对]))[那这](?:里|儿|边)")
_PERSON = re.compile("(?<![其吉])[他她它](?!们)")
_POINTER = re.compile(f"(?<![其吉])(?:{any_of(WORDS['pointers'])})|[这那]{MEASURE}")
_BESIDE_A_NAME = re.compile("(?<=[^在去到欢爱是和对我，]{2})[那这]边|我这个(?=城市)")
_VISITED = re.compile("(?:去了|去过|搬到了?|住在)([^，一个了]{2,5})(?:，|$)")
_DESCRIBED = re.compile(r"(?<!这)[^的]{1,14}的.|.{0,4}[《A-Za-z]")
_THEIRS = str.maketrans("我你您", "某我我")
_SEPARATOR = re.compile("[。！？!?\n]+")


def as_heard(before: str) -> str:
    """The other party's 你 is the speaker's 我. Only the last line is surely the speaker's own."""
    theirs, _, own = before.rpartition("\n")
    return f"{theirs.translate(_THEIRS)}\n{own.replace('你', '某')}"


def resolved(text: str, before: str) -> str:
    """A word is replaced only where the last sentences offer exactly one thing for it."""
    if not _POINTER.search(text):
        return text
    recent = [sentence for sentence in _SEPARATOR.split(before) if sentence.strip()][-2:]
    if (work := _WORK.search(text)) and (title := _only([_TITLE.findall(sentence) for sentence in recent])):
        text = f"{text[: work.start()]}{title}{text[work.end() :]}"
    if (there := _THERE.search(text)) and (place := _only([_places(sentence) for sentence in recent])):
        text = f"{text[: there.start()]}{place}{text[there.end() :]}"
    if person := _PERSON.search(text):
        beings = [_OWN_BEING.findall(sentence) for sentence in recent]
        being = _only([[each for each in found if (each in PETS) == (person[0] == "它")] for found in beings])
        title = _only([_TITLE.findall(sentence) for sentence in recent]) if person[0] == "它" else None
        if (being or title) and not _OWN_BEING.search(text, 0, person.start()):
            text = f"{text[: person.start()]}{f'我的{being}' if being else title}{text[person.end() :]}"
    return text


def dangles(text: str) -> bool:
    """Whether it points at something that it does not name."""
    if text.count("《") != text.count("》"):
        return True  # a title with a sentence's end in it
    text = _TITLE.sub("《》", text)
    match = _POINTER.search(_BESIDE_A_NAME.sub("", text))
    text = match.string if match else text
    if not match or text.startswith("我们这边") or "那么" in match[0]:
        return False
    if match[0] in "他她它":
        return not _OWN_BEING.search(text, 0, match.start()) and "《" not in text[: match.start()]
    return not (match[0][0] == "那" and match[0][1] not in "里儿边" and _DESCRIBED.match(text, match.end()))


def is_about_another(sentence: str) -> bool:
    """Whether a sentence with no subject, said after this one, would be about someone else."""
    return bool(re.match(f"[^，我]{{0,3}}[他她它]|我们?(?:家的?|的)?(?:{any_of(BEINGS)})", sentence))


def last_sentence(before: str) -> str:
    return next((sentence.strip() for sentence in reversed(_SEPARATOR.split(before)) if sentence.strip()), "")


def _places(sentence: str) -> list[str]:
    named = [word for word, tag in tagged(sentence) if tag == "ns" and len(word) > 1]
    return named or _VISITED.findall(sentence)


def _only(candidates: list[list[str]]) -> str | None:
    nearest = next((set(found) for found in reversed(candidates) if found), set())
    return nearest.pop() if len(nearest) == 1 else None

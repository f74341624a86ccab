"""Turns a sentence into marked terms, in either language."""

import re
from functools import lru_cache
from hashlib import blake2s

from stratamem._language.chinese.script import simplified
from stratamem._language.chinese.words import keys, tagged
from stratamem._language.claims import Term
from stratamem._language.english import marking as english
from stratamem._language.knowledge import CLASS_WORDS, MILESTONE_WORDS, TOPIC_WORDS, plain
from stratamem._language.lexicon import BEINGS, CHANGES, FOOD_GROUP, entries
from stratamem._language.marks import Mark, Marked
from stratamem._language.outline import WORDS, amount_kinds

_HAN = re.compile(r"[\u4e00-\u9fff]")
_CLAUSE = re.compile(r"[^，,；;。！!：]+")
_ASKS = re.compile("[？?]|怎么|什么|如何|帮我")
_NO_LONGER = re.compile("[不没别].{1,10}[了啦]$")
_SIGNALS = {
    mark: re.compile("|".join(sorted(entries(CHANGES["chinese"][name]), key=len, reverse=True)))
    for name, mark in {
        "ending": Mark.ENDING,
        "switching": Mark.SWITCH,
        "now": Mark.NOW,
        "beginning": Mark.BEGAN,
        "negation": Mark.DENIED,
        "unreal": Mark.UNREAL,
        "brief": Mark.BRIEF,
        "besides": Mark.BESIDE,
        "long_ago": Mark.LONG_AGO,
    }.items()
}
_NAME_TAGS = ("nr", "ns", "nt", "nz", "nrt", "nrfg", "eng")


@lru_cache(maxsize=20_000)
def digest(text: str) -> str:
    return blake2s(text.encode(errors="surrogatepass"), digest_size=4).hexdigest()


def terms(sentence: str) -> list[Term]:
    marked = _chinese(simplified(sentence)) if _HAN.search(sentence) else english.mark(sentence)
    words = [plain(word) for word, _ in marked]
    tags: list[set[str]] = [set() for _ in words]
    for index, kind in amount_kinds(words):
        tags[index].add(f"#{digest(kind)}")
    for (each, role, member), span in CLASS_WORDS.find(words):
        for index in span:
            tags[index].add(
                f"{_ROLES[role]}{digest(each.name)}{digest(member) if role in ('members', 'maybe') else ''}"
            )
    for topic, span in TOPIC_WORDS.find(words):
        tags[span.start].add(f"~{digest(topic)}")
    for (milestone, role), span in MILESTONE_WORDS.find(words):
        tags[span.start].add(f"{_MILESTONE_ROLES[role]}{digest(milestone.name)}")
    for word, own in zip(words, tags, strict=True):
        if word in FOOD_GROUP:
            own.add(f"~{digest(FOOD_GROUP[word])}")
        if _HAN.match(word) and len(word) > 2:  # 羽毛球拍 has to meet 羽毛球
            own.update(f"+{digest(word[at : at + 2])}" for at in range(len(word) - 1))
    return [
        Term(digest(word), marks, tuple(sorted(own)))
        for word, (_, marks), own in zip(words, marked, tags, strict=True)
        if word not in WORDS["light"] or marks & Mark.SIGNAL or any(tag[0] in "=?~!<" for tag in own)
    ]


# A tag opens with one of these, or with "#" for a kind of amount, "~" for a topic and "+" for a part of the word.
_ROLES = {"members": "=", "maybe": "?", "kinds": "^", "about": "&"}
_MILESTONE_ROLES = {"happened": "!", "so": "!", "ends": "<", "undoes": ">", "unless": "-"}


def _chinese(sentence: str) -> list[Marked]:
    """Chinese puts what is over before or after the verb as it likes, so an ending takes in its whole clause."""
    found: list[Marked] = []
    for clause in _CLAUSE.findall(sentence):
        matches = {mark: match for mark, pattern in _SIGNALS.items() if (match := pattern.search(clause))}
        whole = sum(matches) | Mark.QUESTION * bool(_ASKS.search(clause)) | Mark.PAST * ("了" in clause)
        if Mark.ENDING in matches or _NO_LONGER.search(clause):
            whole |= Mark.ENDING | Mark.OVER * (Mark.SWITCH not in matches)
        tags = {word: tag for text, tag in tagged(clause) for word in keys(text)}
        words = [word for word in keys(clause) if tags.get(word, "n")[0] not in "upcry" or word in BEINGS]
        if words and words[0] in BEINGS and not clause.startswith(("给", "和", "跟", "把", "我和", "我跟")):
            whole |= Mark.OTHERS | Mark.MINE * ("我" in clause[2:])
        for index, word in enumerate(words):
            tag = tags.get(word, "n")
            own = Mark.NAME * (tag in _NAME_TAGS) | Mark.VERB * (tag == "v") | Mark.PERSON * (word in BEINGS)
            is_signal = tag == "d" or any(pattern.fullmatch(word) for pattern in _SIGNALS.values())
            own |= Mark.CHANGED * (Mark.SWITCH in matches and 0 <= clause.find(word) < matches[Mark.SWITCH].start())
            own |= Mark.PURPOSE * (word in WORDS["times_of_day"] or word in WORDS["days"])
            found.append((word, whole | own | Mark.SIGNAL * is_signal | Mark.SUBJECT * (index == 0)))
    return found

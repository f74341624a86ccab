"""What the rules add to a session's summary: its themes, and which of its sentences are requests."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from stratamem._language.chinese.words import WORDS
from stratamem._language.english import words as w
from stratamem._language.themes import THEMES, themes_in
from stratamem._language.voice import own_sentences
from stratamem._reader.recap import recap, sample
from stratamem._schemas.claims import Claim
from stratamem._schemas.reader import CLEAR
from stratamem._text.terms import mostly_non_latin

_MAX_TOPICS = 3
_WORD = re.compile(r"[a-z']+")
_CHINESE_REQUESTS = tuple(word for word in WORDS["requests"] if "谢" not in word)


def session_summary(claims: Sequence[Claim], said: Sequence[tuple[str | None, str]]) -> str:
    texts = sample(said)
    own = [" ".join(text[start:end] for start, end in own_sentences(text)) for text in texts]
    return recap(claims, said, _topics(own, 2 * sum(map(mostly_non_latin, texts)) > len(texts)), _is_request)


def _topics(texts: Sequence[str], chinese: bool) -> str:
    """The themes that the session comes back to. One turn is enough only in a very short session."""
    turns: defaultdict[str, list[float]] = defaultdict(list)
    for text in texts:
        for name, weight in themes_in(text).items():
            if weight >= CLEAR:
                turns[name].append(weight)
    totals = Counter({name: sum(found) for name, found in turns.items() if len(found) >= min(2, len(texts) / 3)})
    ranked = totals.most_common(_MAX_TOPICS)
    names = [THEMES[name].name for name, total in ranked if 2 * total >= ranked[0][1]]
    if not names:
        return ""
    if chinese:
        return f"话题：{'、'.join(name.chinese for name in names)}。"
    return f"Topics: {', '.join(name.english for name in names)}."


def _is_request(sentence: str) -> bool:
    if sentence.endswith(("?", "？")) or sentence.startswith(_CHINESE_REQUESTS):
        return True
    words = _WORD.findall(sentence[:80].lower())
    return bool(words) and (words[0] in w.IMPERATIVES or bool(w.REQUESTS.match(words)))

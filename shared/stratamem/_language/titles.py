"""Names a scene and sums it up, from its facts' own words and the table of themes. Pure, and runs no model."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import count

from stratamem._language.gist import terms_of, themes_of
from stratamem._language.themes import THEMES, Name
from stratamem._schemas.reader import CLEAR, TRAVEL, DescribedFact
from stratamem._text.excerpts import headline
from stratamem._text.scripts import is_chinese

# A title stays while it scores this share of the best, so that it does not change with every fact.
_STAYS = 0.65
_OWNS = 0.8
_MAX_THINGS = 4
_RANKED_THINGS = 12
_QUOTES_FROM_FACTS = 4
_LONGEST_QUOTE_CHARS = 160
_PRODUCTS = frozenset(("app", "application", "website", "site", "project", "platform", "dashboard", "bot", "tracker"))


def title(lines: Sequence[DescribedFact], previous: str, taken: Collection[str], group: bool) -> str:
    """`previous` is kept only if these facts could give it, so a forgotten word never stays in a title."""
    chinese = _in_chinese(lines)
    [(speaker, said)] = Counter(line["speaker"] for line in lines).most_common(1)
    owner = speaker if group and said >= _OWNS * len(lines) else None
    scores: dict[str, float] = {}
    for name, score, ownable in _names(lines, chinese):
        scores.setdefault(_capitalised(name), score)
        if owner and ownable:
            scores.setdefault(f"{owner}的{name}" if chinese else f"{owner}'s {name}", 1.6 * score)
    used = {name.casefold() for name in taken}
    free = {name: score for name, score in scores.items() if name.casefold() not in used}
    if not free:
        numbered = (f"{max(scores, key=scores.__getitem__)} ({number})" for number in count(2))
        return next(name for name in numbered if name.casefold() not in used)
    best = max(free, key=free.__getitem__)
    return previous if free.get(previous, 0) >= _STAYS * free[best] else best


def _names(lines: Sequence[DescribedFact], chinese: bool) -> Iterator[tuple[str, float, bool]]:
    """Each name that is true of these facts, about the share of them that it covers, and if "Ana's" may precede it."""

    def worded(name: Name) -> str:
        return name.chinese if chinese else name.english

    things = _things(lines)
    shares = _theme_shares(lines)
    for theme, share in shares[:3]:
        yield worded(THEMES[theme].name), share, True
    if shares:
        theme, share = shares[0]
        name = worded(THEMES[theme].name)
        yield from ((name, score, True) for name, score in _specific_names(lines, theme, share, things, chinese))
        rest = [line for line in lines if theme not in line["gist"]["themes"]]
        for second, more in _theme_shares(rest)[:1]:
            gained = more * len(rest) / len(lines)
            other = worded(THEMES[second].name)
            if gained >= 0.2 and not any(joiner in name + other for joiner in (" and ", "与")):
                yield f"{name}与{other}" if chinese else f"{name} and {other}", 0.8 * (share + gained), True
        area = THEMES[theme].area
        in_area = sum(any(THEMES[found].area == area for found in line["gist"]["themes"]) for line in lines)
        wider = in_area / (len(lines) - len(rest))
        if wider >= 1.5:
            yield worded(area), 0.55 * share * wider, False
        # For when another scene has the theme's own name.
        yield f"更多{name}" if chinese else f"more {name}", 0.42 * share, False
        for thing, facts in things:
            if not terms_of(thing) <= terms_of(name) and (" " in thing or theme not in themes_of(thing)):
                qualified = f"{name}：{thing}" if chinese else f"{name}: {thing}"
                score = share * (0.35 + 0.28 * facts / len(lines))
                yield thing if theme in themes_of(thing) else qualified, score, False
    for thing, facts in things[:_MAX_THINGS]:
        # What one fact names once is a weaker name than a theme that it only hints at.
        if " " in thing or not shares or themes_of(thing).get(shares[0][0], 0) < CLEAR:
            yield thing, facts / len(lines) * (0.3 if facts == 1 else 0.6), False
    if not things and not shares:
        yield headline(lines[0]["text"]).rstrip(".。"), 0.0001, False


def _specific_names(
    lines: Sequence[DescribedFact], theme: str, share: float, things: Sequence[tuple[str, int]], chinese: bool
) -> Iterator[tuple[str, float]]:
    """Names that beat the theme's own, when most of its facts are about one trip, product or thing."""
    places = Counter(place for line in lines if TRAVEL in line["gist"]["themes"] for place in line["gist"]["places"])
    for place, times in places.most_common(1):
        named = sum(place in line["text"] for line in lines) / len(lines)
        if 2 * times > places.total() and named >= (0.2 if THEMES[theme].area == THEMES[TRAVEL].area else 0.6):
            yield f"{place}之旅" if chinese else f"trip to {place}", 1.6 * max(share, named)
    for thing, facts in things:
        words = thing.lower().split()
        if len(words) > 1 and theme in themes_of(thing):
            if words[-1] in _PRODUCTS and facts >= len(lines) / 6:
                yield thing, 1.6 * share
                return
            if facts >= max(2, len(lines) / 2):
                yield thing, 1.6 * share * facts / len(lines)
                return


def _theme_shares(lines: Sequence[DescribedFact]) -> list[tuple[str, float]]:
    totals: defaultdict[str, float] = defaultdict(float)
    for line in lines:
        for theme, weight in line["gist"]["themes"].items():
            # A word that only hints at a theme can place a fact, but is a poor reason for a name.
            totals[theme] += min(weight, 1.5) * (1 if weight >= CLEAR else 0.6) / len(lines)
    return sorted(totals.items(), key=lambda pair: -pair[1])


def _things(lines: Sequence[DescribedFact]) -> list[tuple[str, int]]:
    """The noun phrases that say most about these facts, best first, each with the number of facts that name it."""
    spread = Counter(term for line in lines for term in line["gist"]["terms"])
    said = Counter(phrase for line in lines for phrase in line["gist"]["phrases"])
    leading = {theme for theme, _ in _theme_shares(lines)[:1]}

    def weight(phrase: str) -> float:
        terms = terms_of(phrase)
        central = sum(spread[term] for term in terms) / (len(terms) or 1)
        named = 0.7 * ((not phrase.islower() and phrase.isascii()) or phrase.startswith("《"))
        return (
            said[phrase] + 0.5 * central + named + 0.4 * (len(terms) > 1) + (not leading.isdisjoint(themes_of(phrase)))
        )

    # Only the phrases with a common word can win, and weighing the rest would be most of the cost.
    likely = sorted(said, key=lambda phrase: -said[phrase] - 0.1 * (" " in phrase))[:24]
    terms = [set(line["gist"]["terms"]) for line in lines]
    best = ((phrase, terms_of(phrase)) for phrase in sorted(likely, key=weight, reverse=True)[:_RANKED_THINGS])
    return [
        (phrase, sum(own <= other for other in terms) if len(own) > phrase.count(" ") else said[phrase])
        for phrase, own in best
    ]


def summary(lines: Sequence[DescribedFact], first_day: str, last_day: str) -> str:
    """Who mentioned what and when, and in a longer scene the fact that stands best for the rest."""
    chinese = _in_chinese(lines)
    speakers = Counter(line["speaker"] or ("用户" if chinese else "User") for line in lines)
    who = [speaker for speaker, _ in speakers.most_common(3)]
    things: list[str] = []
    seen: set[str] = set()
    for thing, facts in _things(lines):
        terms = terms_of(thing)
        if len(things) < _MAX_THINGS and not terms & seen and (facts > 1 or len(things) < 2 or themes_of(thing)):
            things.append(thing)
            seen |= terms
    quote = _most_central(lines) if len(lines) >= _QUOTES_FROM_FACTS else None
    if chinese:
        when = f"于{first_day}" if first_day == last_day else f"在{first_day}至{last_day}间"
        opening = f"{'、'.join(who)}{when}提到{'、'.join(things) or '此事'}。"
        return f"{opening}要点：{quote}" if quote else opening
    when = f"on {first_day}" if first_day == last_day else f"between {first_day} and {last_day}"
    opening = f"{_listed(who)} mentioned {_listed(things) or 'this'} {when}."
    return f"{opening} Notably: {quote}" if quote else opening


def _most_central(lines: Sequence[DescribedFact]) -> str | None:
    """Quoted whole, since a cut could drop its "not". Of two that are as central, the later."""
    spread = Counter(term for line in lines for term in line["gist"]["terms"])
    leading = [theme for theme, _ in _theme_shares(lines)[:1]]

    def centrality(line: DescribedFact) -> tuple[bool, float]:
        gist = line["gist"]
        shared = sum((spread[term] - 1) ** 0.5 for term in gist["terms"]) / (len(gist["terms"]) + 2) ** 0.5
        return list(gist["themes"])[:1] == leading, shared

    short = (line for line in reversed(lines) if len(line["text"]) <= _LONGEST_QUOTE_CHARS)
    best = max(short, key=centrality, default=None)
    return " ".join(best["text"].split()) if best else None


def _in_chinese(lines: Sequence[DescribedFact]) -> bool:
    return 2 * sum(is_chinese(line["text"]) for line in lines) > len(lines)


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _capitalised(name: str) -> str:
    """A name that has capitals of its own, such as iPhone, keeps them."""
    return name[0].upper() + name[1:] if name.split()[0].islower() else name

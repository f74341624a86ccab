"""Finds where a turn stops being the speaker's own: a text to work on, a letter, a story or a part to play."""

import re

from stratamem._language.lexicon import alternatives
from stratamem._language.reported import AT_AN_OPENING
from stratamem._text import scan

_TEXTS, _LANGUAGE_JOBS = alternatives("texts"), alternatives("language_jobs")
_JOBS = f"{alternatives('text_jobs')}|{_LANGUAGE_JOBS}"
_WRITINGS = f"{_TEXTS}|{alternatives('fictions_to_write')}"
_ORDER = r"(?:^|[.!?,:] |\b(?:let['’]?s|please|pls|you to|you|u|me|now) )"

# Everything after one of these is someone else's text, or a part that the speaker plays.
_HANDOVER = re.compile(
    rf"{AT_AN_OPENING}(?:"
    rf"\b(?:{_TEXTS}|{_JOBS}|wrote|writes|said|says|sent|reads|following"
    rf"|forwarded|pasted|grammar)s?\b[^.!:\n]{{0,80}}(?::(?!\d|//)|\n\n)"
    rf"|\b(?:{_JOBS}) (?:to )?(?:this|these|the following|the text|the below)\b"
    rf"|{_ORDER}(?:{_LANGUAGE_JOBS})\b|\bhow (?:do|would|to|can) (?:you |i |u )?(?:say|spell|pronounce)\b"
    rf"|{_ORDER}(?P<compose>{alternatives('composing')}|make up) (?:[\w'’-]{{1,20}} ){{0,4}}(?:{_WRITINGS})s?\b"
    rf"|{_ORDER}(?:continue|finish|complete)(?: this| writing| from here)?(?::|\n| -)"
    rf"|{_ORDER}(?:fix|check|correct) (?:my |the )?(?:grammar|spelling|english|typos|punctuation)\b"
    r"|\b(?:is|does) this (?:sentence |sound )?(?:correct|grammatical|natural)\b"
    r"|\bmake (?:this|it) (?:sound|more (?:formal|polite))"
    rf"|\bhere(?:['’]s| is) (?:[\w'’-]{{1,20}} ){{1,3}}(?:{_WRITINGS})\b(?! address| number)"
    r"|\b(?:in|for) (?:my|our|the|this) (?:[\w&]{1,12} )?(?:novel|story|campaign|character|fanfic),"
    r"|\b(?:in|for|during) (?:my|our|the|this) (?:\w{1,12} )?(?:role[- ]?play(?:ing)?|skit|improv)(?: \w{1,10})?[,:]"
    r"|\b(?:let['’]?s|can we) (?:do|try|start) (?:a |some )?role[- ]?play"
    r"|(?:^|[.!?] )(?:summari[sz]e|tl;?dr|(?:example|sample) (?:sentence|text|input))[.,:]"
    r"|\bwhat does this (?:\w{1,9} )?mean\b"
    r"|\bonce upon a time\b|^chapter \w{1,8}\b|\bhope this "
    r"(?:\w{1,8} )?finds you\b|\bi(?: am|['’]m) writing to (?:you|apply|express|in)"
    rf"|\b(?:this|these) (?:{_TEXTS})s?\?|\b(?:{_TEXTS}|scene|dialogue) (?:where|in which)\b"
    rf"|\b(?:{_TEXTS})s? below\b|\bwhat \w[^\n]{{0,30}} "
    rf"(?:wrote|sent|texted)\b|\bis what \w[^\n.]{{0,30}} said\b|^fwd?:"
    r"|\b(?:got|received|found) this from\b|\bsent (?:me |us )?this\b"
    r"|^[ \t]{0,8}(?:dear \w|(?:from|subject|to|sent): |-{2,20} ?(?:original|forwarded)|to whom it may)"
    r"|(?:^|[.!?,:] |\b(?:let['’]?s|please|you to|now) )"
    r"(?:pretend|imagine|suppose|assume|act as|act like|role-?play|role play|play the (?:role|part)|play a game)\b"
    r"|\byou(?:['’]ll| will)? (?:be|play) (?:an?|the|my) [\w ]{1,30}?,? (?:and |while )?i(?:['’]ll| will|['’]m| am)\b"
    r"|\bi(?:['’]ll| will) (?:be|play) (?:an?|the) [\w ]{1,30}?,? and you\b|^\*[a-z]{1,15}s\b[^*\n]{0,80}\*"
    r"|\bin this (?:paper|article|blog|post|essay|tutorial|chapter|study|video),? (?:we|i)\b|\bi,? [\w ,]{0,40}hereby\b"
    r"|^(?:abstract|by (?-i:[A-Z]\w{1,15} [A-Z]\w{1,15})|posted (?:by|on) .{1,40}|[1-5](?:\.\d)? out of 5 stars.{0,60})"
    r"\r?$"
    r"|\b(?:let['’]?s say|hypothetically|in character|in this (?:story|scenario|role-?play))"
    r"|^you(?: are|['’]re) (?:now )?(?:an?|my) \w{1,20}(?: \w{1,20})?(?:\. I(?: am|['’]m) |,? and i\b)"
    r"|(?:翻译|润色|改写|总结|邮件|来信|写道|如下|下面|这段|说)[^。！\n：:]{0,20}[：:]|假装|扮演|假设|想象一下"
    r"|(?:^|[，。！？]|请|帮我|帮忙)(?:翻译|润色|改写|续写|扩写|校对|接着写|继续写)"
    r"|这句话?[^。！？\n]{0,8}(?:怎么说|对吗|语病)"
    r"|(?:^|[，。！？]|请|帮我|给我)[写编][^。！？，\n]{0,12}"
    r"(?:介绍|简介|故事|小说|作文|文案|邮件|封信|诗|台词|日记|传记))",
    re.I | re.M,
)
_ABOUT_TEXT_ABOVE = re.compile(rf"\b(?:{_JOBS}) (?:to )?(?:this|that|it|the above)\b|\b(?:{_TEXTS}) above\b", re.I)
# Said last and with nothing after it, this can only mean what came before.
_ABOUT_THAT = re.compile(
    rf"(?:[.!?\n] ?(?:please |now )?(?:{_LANGUAGE_JOBS})|\b(?:{_LANGUAGE_JOBS}) (?:this|that|it|the above))"
    r"(?: (?:to|into|in|for) \w{1,20})?(?: please| pls)?\W{0,4}\Z"
    r"|\bis (?:this|that) (?:sentence )?(?:grammatical|grammatically correct|correct english)\W{0,4}\Z"
    r"|(?:翻译|润色)(?:一下|[成为].{1,4})?\W{0,4}\Z|(?:用[英日法德韩][语文]|[英日法德韩][语文])怎么说\W{0,4}\Z",
    re.I,
)
_SIGNED = re.compile(r"\b(?:regards|sincerely|yours truly|yours faithfully),\s{1,4}[\w. ]{1,40}\s{0,4}\Z", re.I)
# An exercise in arithmetic: "I have five apples and eat two. How many do I have left?"
_SUM = re.compile(
    r"\bhow (?:many|much)(?: \w{1,15})? (?:do|will) i (?:now |still )?have(?: left| now| in total)?\?", re.I
)
_SPEECH_TAG = re.compile(r"[,?!][\"”] (?:he|she|[A-Z]\w{1,15}) (?:said|whispered|muttered|murmured|replied|asked)\b")
_GREETING = re.compile(
    rf"^(?:hi|hello|hey) (?!(?:{alternatives('assistants')})\b)\w{{1,20}}(?:,|!?\r?$)|\n(?:hi|hello)\b", re.I | re.M
)
_SIGN_OFF = re.compile(
    r"(?:^|\. )(?:best|(?:best|kind|warm) (?:regards|wishes)|regards|sincerely|cheers|thanks|yours)\b"
    r"(?:,(?: ?\r?$| \w{1,20}\W?\Z)|\r?\n\w)"
    r"|^sent from my ",
    re.I | re.M,
)
_OWN_MATTER = re.compile(
    r"\b(?:my|our) \w{0,20} ?(?:email|e-mail|mail|bio)(?: address)?(?: is)?:|(?<!this )\bnote:", re.I
)
_REST_OF_ORDER = re.compile(r"[^.!?\n]{1,200}")
_IN_OWN_NAME = re.compile(
    rf"\A(?:write|draft|compose)\b.*\b(?:(?:{alternatives('own_writings')})s?"
    r"|my (?:\w{1,12} )?(?:bio|profile|intro)|about me)\b",
    re.I,
)
_IN_ANOTHER_NAME = re.compile(rf":|\b(?:{alternatives('made_up')})\b", re.I)


def own_part(text: str, prose: str) -> tuple[int, int]:
    """`prose` is `text` with its code and quotations blanked."""
    if (
        _SPEECH_TAG.search(text)
        or _SUM.search(text, max(0, len(text) - 90))
        or _ABOUT_THAT.search(text, max(0, len(text) - 60))
    ):
        return 0, 0
    if _SIGNED.search(prose, max(0, len(prose) - 60)) and not (
        scan.search(_GREETING, prose) or scan.search(_HANDOVER, prose)
    ):
        return 0, 0
    greeting = scan.search(_GREETING, prose)
    if greeting and scan.search(_SIGN_OFF, prose, greeting.end()):
        prose = prose[: greeting.start()]  # a letter to someone else
    for match in scan.find_all(_HANDOVER, prose):
        if _OWN_MATTER.search(prose, max(0, match.start() - 25), match.end()):
            continue
        if match["compose"] and _is_in_own_name(prose, match):
            continue
        following = text[match.end() : match.end() + 8].lstrip()
        if following[:1] in ('"', "“", "`") or (
            match[0].endswith("\n") and not text.startswith(match[0], match.start())
        ):
            continue  # the quotation marks say where it ends
        opening = max(prose.rfind(mark, 0, match.start() + 1) for mark in (*".!?\n,。！？，", " and ")) + 1
        rest = prose[match.end() :].strip()
        is_last = rest.count(" ") < 6 and ":" not in match[0] + rest and "\n" in prose[:opening].lstrip()
        return (opening, opening) if is_last and scan.search(_ABOUT_TEXT_ABOVE, prose, opening) else (0, opening)
    closing = prose.rstrip().rfind("\n") + 1
    return (closing, len(prose)) if closing and scan.search(_ABOUT_TEXT_ABOVE, prose, closing) else (0, len(prose))


def _is_in_own_name(prose: str, match: re.Match[str]) -> bool:
    """What goes into one's own letter or profile is true: "Write a cover letter. I'm a nurse." """
    order = _REST_OF_ORDER.match(prose, match.start("compose"))
    return bool(order and _IN_OWN_NAME.search(order[0]) and not _IN_ANOTHER_NAME.search(order[0]))

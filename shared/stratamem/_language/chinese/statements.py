"""Cuts a Chinese sentence into the statements that it makes about the speaker."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from stratamem._language.chinese.answers import completed
from stratamem._language.chinese.clauses import Clause, parse
from stratamem._language.chinese.instructions import decision, instruction
from stratamem._language.chinese.matters import MENTIONS, is_anothers_allergy, is_own_matter
from stratamem._language.chinese.predicates import Predicate, read_predicate
from stratamem._language.chinese.references import as_heard, dangles, is_about_another, last_sentence, resolved
from stratamem._language.chinese.script import as_written, simplified
from stratamem._language.chinese.temporary import with_dates
from stratamem._language.chinese.unsaid_subjects import continues_an_event, needs_no_subject
from stratamem._language.chinese.word_order import in_plain_order, with_owner
from stratamem._language.chinese.wording import dated, later_mentions, third_person
from stratamem._language.chinese.words import BEINGS, MEASURE, WORDS, any_of, has_substance, listed, tagged
from stratamem._language.chinese.worth import is_worth_keeping
from stratamem._language.parse import Draft

# A space between two characters does the work of a comma in a quick message.
_BREAK = r"[，；;。！!？?\n～~…]|,(?![0-9]{3})|(?<=[\u4e00-\u9fff]) +(?=[\u4e00-\u9fff])| (?=[太好真我])"
_CLAUSE = re.compile(rf"(?!{_BREAK}).(?:(?!{_BREAK}|而且|并且|但是|所以|但我|不过我).)*[？?]?")
_FILLERS = re.compile(rf"\s*(?:(?:{any_of(WORDS['fillers'])})[:： ]?)*")
_TRAILING = f'(?:{any_of(WORDS["particles"] - {"了", "的"})}|[^\\w》）)”"？?+#%])'
_ENDING = re.compile(f"(?<!{_TRAILING}){_TRAILING}++$")
_QUESTION = re.compile(f"[？?]|{any_of(WORDS['questions'])}")
_NOT_QUESTION = re.compile(f"《[^《》]{{1,30}}》|{any_of(WORDS['not_questions'])}")
_REQUEST = re.compile(f"{any_of(WORDS['requests'])}|.*(?<!迷)[你您]")
_CONDITIONAL = re.compile(f"我?(?:{any_of(WORDS['conditionals'])})|.*的话$")
_ELABORATION = re.compile(f"{any_of(WORDS['elaborations'] - {'《'})}|如?《.*》等?$")
_UNNAMED = re.compile(f"一{MEASURE}")
_HOW_LONG = re.compile("(?:已经|快|都|有|[住做干学用养]了){0,3}[0-9一二两三四五六七八九十几半]{1,3}个?[年月周]多?了")
_FOR_A_DAY = re.compile("于[0-9]{4}-[0-9]{2}-[0-9]{2}.{0,3}要")
_SOMEONE = re.compile(f"[他她它]|{any_of(BEINGS)}")
_BEING = re.compile(f"(?:{any_of(BEINGS)})$")
_ROLE_PLAY = re.compile("(?:现在(?:开始|起)?，?你|你现在)(?:就?是|当)(?:我的|一[个名位])|你(?:来|就)?(?:当|演)我的")
_IN_PASSING = re.compile(any_of(WORDS["still_failing"], WORDS["farewells"]))
_MAX_CHARS = 60
_MAX_CLAUSE_CHARS = 120
_CONTEXT_CHARS = 200


@dataclass(slots=True)
class _Thread:
    """What one clause leaves for the next."""

    subject: str | None = ""
    """As 我 or 我的猫. Empty if none has been named yet, and None if it is someone or something else."""
    topic: str = ""
    """The object of the last statement, which the next may leave out: 以前喝咖啡，现在不喝了."""
    opener: tuple[int, str] | None = None
    last: Predicate | None = None
    """Set while the last clause was kept, so that the next may add to it."""
    drafts: list[Draft] = field(default_factory=list)


def statements(sentence: str, speaker: str | None, at: datetime, before: str = "") -> list[Draft]:
    """`before` is the end of the previous turn, a line break, and this turn up to the sentence."""
    name, plain, before = speaker or "用户", simplified(sentence), as_heard(simplified(before))
    thread = _Thread(subject=None if is_about_another(last_sentence(before)) else "")
    if _ROLE_PLAY.search(before.rpartition("\n")[2].replace("某", "你") + plain[:_CONTEXT_CHARS]):
        return []
    for match in _CLAUSE.finditer(plain):
        filler = _FILLERS.match(match[0])
        start = match.start() + (filler.end() if filler else 0)
        said = plain[start : match.end()].rstrip()
        end = start + len(said)
        if _CONDITIONAL.match(said) and not (thread.last and said.startswith("除非")):
            break
        text = _ENDING.sub("", re.sub("[啦咯喽]$", "了", said)) if len(said) <= _MAX_CLAUSE_CHARS else ""
        opener, thread.opener = thread.opener, None
        if opener and parse(opener[1] + text).has_subject >= parse(text).has_subject:
            start, text = opener[0], opener[1] + text
        if order := instruction(text):
            thread.drafts.append(Draft(f"我{order}", start, end))
            thread.subject, thread.last = "", None
        elif choice := decision(said):
            thread.drafts.append(Draft(f"我{choice}", start, end))
            thread.subject, thread.last = "", None
        elif said.endswith("吧") and re.search("[不没]", said):
            thread.last = None  # a guess
        else:
            context = before + plain[max(0, start - _CONTEXT_CHARS) : start]
            _read(
                thread, in_plain_order(dated(resolved(text, context), at)), plain[match.start() : start], start, end, at
            )
    if _IN_PASSING.search(plain):
        thread.drafts = [draft for draft in thread.drafts if not _is_a_step(draft.text)]
    found = [Draft(f"{name}{as_written(third_person(d.text), sentence)}。", d.start, d.end) for d in thread.drafts]
    if found and sentence[found[-1].end :] in ("。", "！"):
        found[-1] = Draft(found[-1].text, found[-1].start, len(sentence))
    return found


def answer(sentence: str, previous: str, speaker: str | None, at: datetime) -> list[Draft]:
    """Complete a short answer from the question before it."""
    text = completed(simplified(sentence), simplified(previous[-_CONTEXT_CHARS:]))
    found = statements(as_written(text, sentence + previous[-_CONTEXT_CHARS:]), speaker, at) if text else []
    return [Draft(found[0].text, 0, len(sentence))] if found else []


def _read(thread: _Thread, text: str, joint: str, start: int, end: int, at: datetime) -> None:
    if not text:
        return
    if _QUESTION.search(_NOT_QUESTION.sub("", text)) or _REQUEST.match(text):
        thread.subject, thread.last = "", None
        return
    clause = parse(text)
    if not clause.rest and not clause.attribute and not clause.is_denied:
        thread.opener = (start, text)
        return
    if thread.last and not clause.has_subject and _adds_to(thread.last, clause, joint + text):
        was_unnamed = thread.last.slot.startswith("do:") and "的" in text
        _extend(thread, joint + text, end)
        thread.last = None if was_unnamed else thread.last
        return
    if (
        thread.last
        and not clause.has_subject
        and "不能" in clause.helpers
        and not text.startswith(("不能吃", "不能喝"))
        and _FOR_A_DAY.search(thread.drafts[-1].text)
    ):
        _extend(thread, joint + text, end)
        return
    whole = _with_subject(thread, text, clause)
    if whole is None:
        if is_own_matter(text) and not dangles(text):
            thread.drafts.append(Draft(f"我{MENTIONS}{text}", start, end))
            thread.last = None
            return
        if thread.last and _continues(thread.last, clause):
            _extend(thread, joint + text, end)
            return
        if re.search("[他她它]", text) or tagged(clause.rest or text)[0][1][0] in "nr":
            thread.subject = None
        thread.last = None
        return
    clause = parse(whole)
    predicate = read_predicate(clause)
    thread.subject = f"我的{clause.being}" if clause.being else f"我们{clause.team}" if clause.team else "我"
    thread.last = predicate if is_worth_keeping(clause, predicate) and not dangles(whole) else None
    if thread.last:
        thread.topic = (predicate.value or predicate.verb).strip("了过")
        thread.drafts.append(Draft(with_dates(whole, at), start, end))
    elif _SOMEONE.search(whole):
        thread.subject = None


def _is_a_step(text: str) -> bool:
    clause = parse(text)
    return read_predicate(clause).slot.startswith(("do:", "uses")) and not (
        clause.is_habit or clause.is_dated or "的是" in text
    )


def _with_subject(thread: _Thread, text: str, clause: Clause) -> str | None:
    if thread.topic and len(clause.rest) <= 4 and not clause.being and thread.subject in ("我", "我们"):
        elided = f"{thread.topic}我{''.join(clause.helpers)}{clause.rest}"
        if (whole := in_plain_order(elided)) != elided:
            return whole
    if clause.has_subject:
        return text
    if thread.subject is None or (not _BEING.search(text.partition("对")[0]) and is_anothers_allergy(text)):
        return None
    if owned := with_owner(text):
        return owned.replace("我的", f"{thread.subject}的", 1) if thread.subject else owned
    if needs_no_subject(clause, read_predicate(clause), follows=bool(thread.subject)):
        return f"{thread.subject or '我'}{text}"
    return None


def _adds_to(last: Predicate, clause: Clause, text: str) -> bool:
    """Whether the clause only says more of the statement before it."""
    if _ELABORATION.match(text.strip()) or _HOW_LONG.fullmatch(text):
        return not text.startswith("因为") or (len(text) <= 16 and last.slot != "likes")
    if "现在" in clause.helpers and re.fullmatch("[0-9一二两三四五六七八九十百千万点]{2,8}[块元斤多]?了?", clause.rest):
        return True  # 涨薪了，现在一万五
    if _UNNAMED.search(last.value) and _is_name_of(last.value, text):
        return True
    # After 我有一个女儿, a clause with no subject is about the daughter.
    if last.slot == "has" and _BEING.search(last.value):
        return (
            not clause.rest.startswith(("有", "养", "住"))
            and not clause.is_habit
            and read_predicate(clause).slot[:3] != "do:"
        )
    is_item = (
        all(len(item) <= 5 for item in listed(text))
        and not clause.helpers
        and all(tag[0] in "nvecxl" for _, tag in tagged(text))
    )
    return (
        last.slot in ("likes", "allergy")
        and is_item
        and read_predicate(clause).slot[:3] == "do:"
        and has_substance(text)
    )


def _is_name_of(thing: str, text: str) -> bool:
    """毛血旺 after 一道新菜, and 空气清新的地方 after 一个风景优美."""
    if tagged(thing)[-1][1][0] in "ail":
        return "的" in text
    return len(text) <= 5 and all(tag[0] == "n" for _, tag in tagged(text))


def _continues(last: Predicate, clause: Clause) -> bool:
    return last.slot.startswith("do:") and continues_an_event(clause)


def _extend(thread: _Thread, text: str, end: int) -> None:
    last = thread.drafts[-1]
    if len(last.text) + len(text) <= _MAX_CHARS and not dangles(f"{last.text}{text}"):
        thread.drafts[-1] = Draft(f"{last.text}，{later_mentions(text.strip())}", last.start, end)
    else:
        thread.last = None

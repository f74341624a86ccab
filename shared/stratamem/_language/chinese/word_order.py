"""Puts a Chinese clause in the order speaker, adverbs, verb, object, where it was said in another."""

import re

from stratamem._language.chinese.clauses import names_attribute, parse
from stratamem._language.chinese.predicates import is_occupation, read_predicate
from stratamem._language.chinese.words import BEINGS, FAMILY, MEASURE, PETS, WORDS, any_of, has_substance
from stratamem._language.lexicon import SLOTS

_ADVERBS = f"(?:{any_of(WORDS['openers'], WORDS['adverbs'], WORDS['negations'])}|于[-0-9至年]{{5,21}}){{0,4}}"
_GIVING_UP = "(?:戒|卖|退|停|扔|辞|关|断)掉?|送人|送走|卸载|注销|取消|转让|放弃|退订"
_VERBS = f"过敏|喜欢|爱[吃喝看]?|讨厌|受不了|[吃喝]不[了惯]|[去看读用]过|[去碰抽住]|{any_of(WORDS['light_verbs'])}"
_TOPIC_FIRST = re.compile(
    f"(?P<first>我的?)?(?P<topic>[^我你]{{1,16}}?)(?P<speaker>我们?)?是?(?P<adverbs>{_ADVERBS})"
    f"(?:给?(?P<ended>{_GIVING_UP})|(?P<verb>{_VERBS}))(?P<done>了)?的?"
)
_POINTED = re.compile(f"^(?:至于|对于?|像|之前的?|以前的?|原来的?)?(?:那{MEASURE}(?<!种)(?=.))?")
_AS_ONE = re.compile("(?:作为|身为)(.{1,14})")
_CAUSES = re.compile(f"吃?([^我这那它]{{1,8}}?)会?(?:让|使|害)我((?:{any_of(WORDS['symptoms'])}).{{0,4}})")
_REACTS = re.compile(
    f"(?P<thing>[^我这那它]{{1,6}})我一(?P<verb>[吃喝碰])就会?(?P<symptom>{any_of(WORDS['symptoms'])})"
)
_TOPIC_THEN_HABIT = re.compile(
    "(?P<topic>[^我你他她它这那]{2,6})(?P<speaker>我们?)(?P<habit>(?:一般|通常|都|比较|更|最)?(?:喜欢|习惯|统一|只[穿吃喝住用]).{2,12})"
)
_THEN_A_QUESTION = re.compile(
    "我(?:对[^不是]{1,8}过敏|有.{1,5}[病压]|是.{1,6}者|怀孕了)(?=能|可以|该|应该|有什么|有啥|怎么)"
)
_PRESUMED = re.compile(
    "(?:我?想?(?:[跟和]你(?:分享|说)|告诉你)(?:一下)?(?=我[^的]{0,6}了)|你还?记得|别忘了|我跟你说过|我说过|我(?:才|最近|刚)?发现|(?:我|医院|医生)?查出来?)(?:我|自己)"
)
_SUSPECTED = re.compile("我?(?:觉得|感觉|怀疑|想|猜)(?:我|自己)")
_FELT = re.compile(
    f"(?P<head>.{{0,12}}?)(?:感觉到?|觉得|发现)(?:我的?|自己的?)?(?=.{{0,8}}(?:{any_of(WORDS['troubles'])}))"
)
_KIN = re.compile(
    f"(?:家里的?|[大小二])?(?:{any_of(FAMILY - {'对象', '先生', '家人'}, PETS & {'猫咪', '狗狗'})})(?![们节])"
)
_SUSPECTABLE = ("allergy", "condition", "likes")
_BIRTHDAY = re.compile("[0-9]{4}-0?([0-9]{1,2})-0?([0-9]{1,2})是(我.{0,5}?)的?生日")
_AFTER = re.compile("(?:自从|自打)?(?P<when>[^我你]{2,14}?(?:[之以]?后|以来))(?P<speaker>我们?)(?!的)")
_SINCE = re.compile("(?:自从|自打)?我?([^我你]{2,14}?)(?:之后|以后|以来)(?![^我]*[要会想该吗？?])")
_NOT_AT_ALL = re.compile("一点儿?(?P<thing>[^都也]{1,6})[都也](?P<verb>不能?[吃喝碰沾]|[吃喝]不了)")
_THIS_AFFAIR = re.compile(f"^(我们|)这[个次栋](?={any_of(WORDS['affairs'])}|楼|小区)")
_CALLED = re.compile(
    f"(?P<one>[有养]了?一?{MEASURE})名?叫做?(?P<name>[^的]{{1,8}})的(?P<being>[^的]{{0,3}}(?:{any_of(BEINGS)}))$"
)
_OUR = re.compile("咱们?|俺们?|本人")


def in_plain_order(text: str) -> str:
    text = re.sub(
        "^(?:本人|我)([男女])生?$",
        r"我是\1性",
        re.sub("^[我敝]司(?![机法])", "我们公司", re.sub("^本店", "我们店", text)),
    )
    if match := _OUR.match(text):
        text = f"{'我们' if '们' in match[0] else '我'}{text[match.end() :]}"
    if match := _PRESUMED.match(text):
        text = f"我{text[match.end() :]}"
    if (match := _AFTER.match(text)) and parse(match["when"]).rest:
        return f"{match['speaker']}在{match['when']}{text[match.end() :]}"
    if (match := _SINCE.match(text)) and read_predicate(parse(f"我{match[1]}")).sense in ("begins", "ends"):
        return f"我{match[1].rstrip('了')}了"
    text = _CALLED.sub(r"\g<one>\g<being>叫\g<name>", text)
    text = _THIS_AFFAIR.sub(r"\1", text)
    text = _NOT_AT_ALL.sub(r"完全\g<verb>\g<thing>", text)
    if match := _BIRTHDAY.fullmatch(text):
        return f"{match[3]}的生日是{match[1]}月{match[2]}日"
    if match := _AS_ONE.fullmatch(text):
        known = is_occupation(match[1]) or read_predicate(parse(f"我是{match[1]}")).slot in ("diet", "condition")
        return f"我是{match[1]}" if known else text
    if match := _THEN_A_QUESTION.match(text):
        return match[0]
    if match := _CAUSES.fullmatch(text):
        return f"我对{match[1]}{match[2]}" if match[2].startswith("过敏") else f"我吃{match[1]}会{match[2]}"
    if match := _REACTS.fullmatch(text):
        return f"我{match['verb']}{match['thing']}会{match['symptom']}"
    if (match := _FELT.match(text)) and not parse(match["head"]).rest:
        return f"{match['head']}{text[match.end() :]}"
    if (match := _SUSPECTED.match(text)) and read_predicate(
        parse(own := f"我{text[match.end() :]}")
    ).slot in _SUSPECTABLE:
        return own if parse(own).has("doubt") or own[1] == "的" else f"我好像{own[1:]}"
    return _topic_last(text) or _speaker_first(text) or text


def _speaker_first(text: str) -> str | None:
    """出差我习惯住民宿 and 包管理我们统一用pnpm."""
    match = _TOPIC_THEN_HABIT.fullmatch(text)
    if (
        not match
        or match["topic"].endswith("时")
        or not parse(match["topic"]).rest
        or not has_substance(match["topic"])
        or _KIN.match(text)
    ):
        return None
    is_a_clause = re.search(
        f"[让使叫令给把被是和跟对]$|{any_of(WORDS['discourse'], WORDS['conditionals'])}", match["topic"]
    )
    return None if is_a_clause else f"{match['speaker']}{match['topic']}{match['habit']}"


def with_owner(text: str) -> str | None:
    """老公是医生 and 预算是五万 are about the speaker's own."""
    clause = parse(text)
    if not clause.has_subject and clause.helpers[-1:] == ("最",) and names_attribute(f"最{clause.rest}"):
        return f"我{text}"
    if not clause.has_subject and re.match("家里.{0,2}[有养请用装种吃没]", clause.rest):
        return f"{''.join(clause.helpers)}我{clause.rest}"
    if clause.has_subject or not (
        _KIN.match(clause.rest) or _is_news_of_someone(clause.rest) or names_attribute(clause.rest)
    ):
        return None
    return f"{''.join(clause.helpers)}我的{clause.rest.removeprefix('家里').removeprefix('的')}"


def _is_news_of_someone(text: str) -> bool:
    return text.startswith(tuple(BEINGS)) and text.endswith("了")


def _topic_last(text: str) -> str | None:
    """香菜我不吃, 咖啡已经戒了 and 吉他课不上了."""
    match = _TOPIC_FIRST.fullmatch(text) if len(text) <= 48 else None
    if not match:
        return None
    before = parse(match["topic"])
    topic, adverbs = _POINTED.sub("", before.rest), "".join(before.helpers) + match["adverbs"]
    is_over = match["done"] and (match["ended"] or re.search("不|没再", adverbs))
    if not (match["speaker"] or is_over) or not has_substance(topic) or before.is_denied:
        return None
    if (
        "把" in topic
        or topic.startswith((*"把对和跟从在被去他她它", *WORDS["discourse"] - {"得", "等"}))
        or _KIN.match(topic)
    ):
        return None
    if (
        match["first"]
        and (owner := parse(text)).has_subject
        and (owner.being or owner.team or topic.startswith(("们", "家")))
    ):
        return None
    if match["first"] == "我" and read_predicate(parse(f"我{topic}")).slot in SLOTS:
        return None
    speaker, done = match["speaker"] or "我", match["done"] or ""
    if match["ended"]:
        if not (match["speaker"] or match["first"]):
            return None  # nothing says who stopped it: 地铁停了
        return f"{speaker}{adverbs}把{topic}{match['ended']}{done}" if done and "不" not in adverbs else None
    if match["verb"] == "过敏":
        return f"{speaker}对{topic}{adverbs}过敏{done}"
    verb = "" if topic.startswith(match["verb"]) else match["verb"]
    return f"{speaker}{adverbs}{verb}{topic}{done}"

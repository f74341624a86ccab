"""Finds the slot that a Chinese clause fills, and the words that fill it."""

import re
from dataclasses import dataclass, replace

from stratamem._language.chinese.clauses import SWITCH, Clause
from stratamem._language.chinese.words import BEINGS, DATE, MEASURE, WORDS, any_of, cut, keys, tagged
from stratamem._language.lexicon import GROUP_WORDS, GROUPS, SENSES, SLOTS, Sense, load


@dataclass(frozen=True, slots=True)
class Predicate:
    slot: str
    sense: Sense
    value: str
    after: str = ""
    verb: str = ""
    old: str = ""
    """What the value takes the place of: 北京 in 从北京搬到上海."""
    also: "Predicate | None" = None
    """A second slot that the same words fill."""


_TABLES = {slot: table for slot, table in load("chinese_slots").items() if slot in SLOTS}
_NOUNS = {noun: slot for slot, table in _TABLES.items() for noun in table.get("nouns", "").split()}
_PHRASES = sorted(
    (
        (phrase.partition("…"), slot, sense)
        for slot, table in _TABLES.items()
        for sense in SENSES
        for phrase in table.get(sense, "").split()
    ),
    key=lambda entry: (-len(entry[0][0] + entry[0][2]), -len(entry[0][0])),
)
_NOT_THE_VERB = re.compile(
    "有[点些时空]|住院|用心|用功|爱人|叫[了醒我外]|养[成生]|喝醉|吃[力惊亏]|怕是|烦[恼躁死]|碰[到见上巧]|换[了个]?工作(?![到去])"
)
_COPULA = re.compile(f"(?:从(?P<old>.{{1,12}}?))?(?P<switch>{SWITCH})了?|用的是|用|定在|只有|[是叫在为有:： ]{{1,2}}|")
_FROM = re.compile("[从由把](.{1,16}?)(?=搬|跳|转|换|改|调|切|迁|升)")
_SUFFIX = f"(?:{any_of(WORDS['occupations'])}|[\u4e00-\u9fff]{{1,3}}(?:{any_of(WORDS['occupation_endings'])}))"
_OCCUPATION = re.compile(f"{_SUFFIX}(?:工作|的工作|的)?了?$", re.I)
_NOT_BY_TRADE = re.compile("(?:新手|老|菜鸟)司机|业余")
_AT_AS = re.compile("(?:在|去了?|到了?|进了)(?P<place>.{1,16}?)(?:做|当|担任|任|干|搞|从事)(?P<job>.{1,30})")
_AS = re.compile(
    "(?P<verb>是做|是搞|是干|是|做|当|干|搞|成为|成|升)了?(?:一?[名位个])?(?:(?P<place>.{2,14}?)的(?=..)(?:一[名位个])?)?(?P<job>.+)"
)
_DIET = re.compile(f"(?:是|改|成为?|坚持|在|吃|只|一?[个名位]|了|严格的)*+({any_of(WORDS['diets'])}|(?<=吃)素)")
_ILLNESS = re.compile(
    f"(?:有|得|患|是)?了?((?:.{{0,8}}(?:{any_of(WORDS['illness_endings'])})(?<!生病)(?<!毛病)(?<!看病)|.{{0,4}}?(?:{any_of(WORDS['illnesses'])})))(.{{0,6}})"
)
_PARTNER = "(?:[和跟与](?:自己的?|我的?)?(?P<who>.{1,8}?)(?:已经|刚|终于)?)?"
_MARITAL = re.compile(f"(?:是|恢复)?{_PARTNER}(?P<state>结了?婚|已婚|离了?婚|订了?婚|单身|领证|未婚)")
_PARTING = re.compile(f"{_PARTNER}分手")
_OUT_OF_WORK = re.compile(
    "办了?(?:退休|离职)|辞职|离职|裸辞|辞了职|退休|失业|下岗|被(?:公司)?(?:裁|辞退|开除|炒|优化)|待业"
)
_COMPANY = re.compile(
    "(?:[和跟与同陪带]|在|给)(.{1,14}?)(?:一起|一块儿?)|[和跟与陪带](?:自己的?|我的?)?" + f"(?:{any_of(BEINGS)})们?"
)
_LANGUAGE = re.compile(any_of(word for word in GROUP_WORDS["languages"] if not word.isascii()))
_MEDICINE = re.compile("(?:在|要|需要|得)?(?:吃|服用|打)着?(.{0,8}(?:药|胰岛素|华法林|二甲双胍))")
_WITH_SOMEONE = re.compile("[和跟].{1,6}?(?:一起)?(?=住在..|搬[到去]..)")
_TITLED = re.compile("是([^名位个的大小中老副女男](?:教授|老师|医生|律师|经理|主任|总|工)|[老小][^师板学孩人偷])")
_SOMEWHERE = re.compile("在.{2,10}?(?=[办买报看吃喝种做学打玩跑上]了?[^，]{1,12}$)")
_GOING = re.compile("(?:会|要(?!求)|出?去|改成?|在(?=.{2}))(?![了过])(?=.)")


def read_predicate(clause: Clause) -> Predicate:
    rest = clause.rest
    if clause.attribute:
        return _attribute(clause)
    if clause.team and (place := re.match("(?:在|位于|(?P<moved>搬[到去]了?))(?P<place>[^做用搞]{2,12})$", rest)):
        return Predicate(f"my:{clause.team} 地址", "begins" if place["moved"] else "holds", place["place"])
    if (
        clause.has("lately", "change")
        and not clause.is_denied
        and (learning := re.match("(?:学习|自学|学(?![会到了过校生]))了?(.+)", rest))
    ):
        return Predicate("project", "holds", learning[1], verb="学")
    if (shared := _WITH_SOMEONE.match(rest)) and (found := _listed(rest[shared.end() :])) and found.slot == "home":
        return _placed(found, rest)
    if clause.being and (titled := _TITLED.fullmatch(rest)):
        return Predicate("name", "holds", titled[1])
    if not {"最终", "最后"}.isdisjoint(clause.helpers) and (chosen := re.match("[选定](?:了|的是)(.+)", rest)):
        return Predicate("decision", "holds", chosen[1], verb="选")
    origin = _FROM.match(rest)
    if origin and (found := _known(rest[origin.end() :], clause)):
        moves_a_thing = found.slot == "home" and rest[0] == "把" and not origin[1].endswith("家")
        return _action(rest) if moves_a_thing else replace(found, old=origin[1])
    return _known(rest, clause) or _action(rest)


def is_occupation(text: str) -> bool:
    if text.isascii():
        return not GROUPS["occupations"].isdisjoint(keys(text)[-1:]) or text.strip().lower() in WORDS["occupations"]
    match = None if _NOT_BY_TRADE.search(text) else _OCCUPATION.search(text)
    return bool(match) and len(text) <= 16 and not text.rstrip("了").endswith(tuple(WORDS["not_occupations"]))


def is_place(text: str) -> bool:
    tags = [tag for _, tag in tagged(text.rstrip("了"))]
    return bool(tags) and all(tag == "ns" for tag in tags) and not text.rstrip("了").endswith(("里", "东", "巴巴"))


def _attribute(clause: Clause) -> Predicate:
    name = re.sub("^(?:新的?|现在的|目前的)", "", clause.attribute)
    copula = _COPULA.match(clause.rest)
    assert copula  # it may be empty
    value = clause.rest[copula.end() :]
    if name in WORDS["body"] and (
        clause.rest in ("高", "低", "差", "疼", "痛", "偏高", "偏低") or (clause.is_denied and clause.rest == "好")
    ):
        return Predicate(
            "condition", "against" if clause.is_denied and clause.rest == "好" else "holds", name, clause.rest
        )
    slot = _NOUNS.get(name, f"my:{' '.join(keys(name)) or name}")
    if slot == "job" and not is_occupation(value):
        slot = "my:工作"
    is_new = copula["switch"] or clause.attribute.startswith("新")
    if clause.rest[:1] in "过到拿下批做办" and not copula[0]:
        return Predicate(slot, "holds", value, verb="过" if clause.rest else "")
    return Predicate(slot, "begins" if is_new else "holds", value, verb=copula["switch"] or "", old=copula["old"] or "")


def _known(rest: str, clause: Clause) -> Predicate | None:
    if found := _life(rest) or _job(rest):
        return found
    if (medicine := _MEDICINE.fullmatch(rest)) and "了" not in rest and len(medicine[1]) > 1:
        return Predicate("condition", "holds", medicine[1], verb="吃")
    found = _listed(rest)
    if found and found.slot not in ("has", "eats"):
        return _refined(found, rest)
    if (
        (diet := _DIET.match(rest))
        and len(rest) - diet.end() < 7
        and not re.match("菜|材|描|.*[不放停]", rest[diet.end() :])
    ):
        value = "纯素" if diet[1].startswith(("纯", "全")) else "素食" if "素" in diet[1] else diet[1]
        after = re.sub("^(?:饮食|者)", "", rest[diet.end() :])
        return Predicate("diet", "begins" if rest.startswith(("改", "成")) else "holds", value, after)
    illness = _ILLNESS.fullmatch(rest)
    is_of_all = illness and rest[0] != "是" and re.match("(?:患者|病人|人群|的人).", illness[2])
    if illness and not is_of_all and (rest[0] in "有得患" or illness[1] in WORDS["illnesses"] or clause.being):
        return Predicate("condition", "holds", illness[1], illness[2])
    if found:
        return _refined(found, rest)
    if born := re.fullmatch("是?([0-9一二三四五六七八九零〇]{2,4})年(?:的|生的?|出生的?)", rest):
        return Predicate("my:出生 年份", "holds", f"{born[1]}年", verb="是")
    if (
        rest.startswith("是")
        and 2 < len(rest) < 5
        and tagged(rest[1:])[0][1] in ("nr", "nrfg")
        and not re.search("人|小姐|先生|女士", rest)
    ):
        return Predicate("name", "holds", rest[1:])
    if (native := re.fullmatch("(?:是个?)?(.{2,8})人", rest)) and is_place(native[1].removesuffix("本地")):
        return Predicate("origin", "holds", native[1])
    return None


def _life(rest: str) -> Predicate | None:
    if (match := _MARITAL.match(rest)) and not rest.startswith(("的", "纪念"), match.end()):
        state = {"领证": "结婚", "未婚": "单身"}.get(match["state"], match["state"].replace("了", ""))
        return Predicate("marital", "holds", state, rest[match.end() :], verb=state)
    if match := re.match("戒了?(烟|酒|糖|咖啡|奶茶)", rest):
        return Predicate("dropped", "ends", match[1], rest[match.end() :], verb="戒")
    if match := _PARTING.match(rest):
        return Predicate("dropped", "ends", match["who"] or "对象", verb="分手")
    if match := _OUT_OF_WORK.match(rest):
        return Predicate("dropped", "ends", "工作", verb=match[0])
    return None


def _job(rest: str) -> Predicate | None:
    if teaching := re.fullmatch("在(.{2,14}?)教(?![室堂育])(.{1,8})", rest):
        return Predicate(
            "job", "holds", "老师", teaching[2], also=_placed(Predicate("employer", "holds", teaching[1]), rest)
        )
    match = _AT_AS.fullmatch(rest) or _AS.fullmatch(rest)
    if not match or not is_occupation(match["job"]) or (match["place"] or "").startswith(tuple(WORDS["not_a_place"])):
        return None
    if rest[0] in "做搞干" and ("了" in rest[:2] or len(match["job"]) > 8):
        return None  # 做了一次测试
    sense: Sense = "begins" if rest[0] in "去到进成升" or rest.startswith("当了") else "holds"
    job = re.sub("^了|的?(?:工作|的)?了?$", "", match["job"]).strip()
    place = (match["place"] or "").strip()
    if not place or (rest[0] == "是" and not _is_organisation(place)):
        return Predicate("job", sense, job)
    return Predicate("job", sense, job, place, also=_refined(Predicate("employer", sense, place), rest))


def _is_organisation(text: str) -> bool:
    tags = [tag for _, tag in tagged(text)]
    return text.endswith(("公司", "医院", "学校", "大学", "中学", "小学", "银行")) or tags[0] in (
        "nz",
        "nt",
        "nr",
        "ns",
        "eng",
    )


def _listed(rest: str) -> Predicate | None:
    if _NOT_THE_VERB.match(rest):
        return None
    for (opening, gap, closing), slot, sense in _PHRASES:
        if not rest.startswith(opening):
            continue
        if not gap:
            return Predicate(slot, sense, rest[len(opening) :].lstrip("了 "), verb=opening)
        end = rest.find(closing, len(opening) + 1, len(opening) + 24)
        if end > 0 and (opening or not _listed(rest[:end])):
            return Predicate(slot, sense, rest[len(opening) : end], rest[end + len(closing) :], verb=closing)
    return None


def _refined(found: Predicate, rest: str) -> Predicate:
    """The phrase alone does not always settle the slot."""
    value = found.value.rstrip("了")
    if found.slot == "likes" and (favoured := re.fullmatch("(?:[吃喝看听玩]?的.{1,4})是(.+)", value)):
        return replace(found, value=favoured[1])
    if re.match("[吃喝看听玩]?的(?!是)", value):
        return Predicate("do:", "holds", "")  # 我住的地方很吵 is about the place
    if found.slot in ("employer", "home"):
        return _placed(found, rest)
    if found.slot == "study" and rest[0] == "在" and is_place(value):
        return Predicate(f"do:{found.verb}", "holds", value, found.after, found.verb)
    if found.slot == "has":
        being, _, called = value.partition("叫")
        return replace(found, value=being, after=called)
    if found.slot == "likes":
        return replace(found, value=re.sub("^的是|(?<=...)的$", "", found.value))
    if found.slot == "dropped" and found.verb.startswith("辞"):
        return replace(found, value="工作")
    if found.slot == "instruction":
        languages = _LANGUAGE.findall(value)
        if len(languages) == 1 and not re.search("不|别|注释|翻译|术语", value):
            return replace(found, slot="reply_language", value=languages[0])
    if found.slot == "age":
        number = re.fullmatch("(?:今年|满|刚满|快|是|有)?([0-9一二三四五六七八九十两]{1,3})", value)
        return replace(found, value=number[1]) if number and len(found.after) < 3 else _action(rest)
    if found.slot == "name" and not 0 < len(value) <= (24 if value.isascii() else 5):
        return _action(rest)
    return found


def _placed(found: Predicate, rest: str) -> Predicate:
    value = re.sub(
        "(?:住|工作|上班|生活|定居)?了?(?:[0-9一二两三四五六七八九十几半多]{1,3}个?[年月]多?了?)?$", "", found.value
    )
    if value.startswith(tuple(WORDS["not_a_place"])) or value.endswith(("的", "换", "找")) or found.after[:1] == "的":
        return _action(rest)  # 在想换工作 and 在给老王工作 have the shape of 在腾讯工作
    if found.slot == "employer" and (role := re.fullmatch("(.{2,16}?)(?:做|当|担任)(.{2,16})", value)):
        return Predicate("job", found.sense, role[2], role[1], also=_placed(replace(found, value=role[1]), rest))
    found = replace(found, value=value)
    is_room = value.endswith(tuple(WORDS["rooms"] - {"学校"})) or not GROUPS["not_names"].isdisjoint(keys(value)[:1])
    if found.slot == "home":
        return replace(found, slot="dwelling") if is_room or value.endswith("学校") else found
    if (rest.startswith(("加入", "调", "被调")) and value.endswith(tuple(WORDS["clubs"]))) or (
        is_room and value != "医院"
    ):
        return replace(found, slot=f"do:{found.verb}", sense="holds")
    return replace(found, slot="workplace") if is_place(value) else found


def _action(rest: str) -> Predicate:
    """Any other verb. Whom it is done with, and the going to do it, are detail."""
    company = _COMPANY.match(rest)
    action = rest[company.end() :] if company else rest
    action = re.sub(f"于?(?:{DATE})", "", action)
    for _ in range(2):
        going = _GOING.match(action)
        if going and tagged(action[going.end() :])[0][1][0] == "v":
            action = action[going.end() :]
    if (place := _SOMEWHERE.match(action)) and not company:
        company, action = place, action[place.end() :]
    verb = (cut(action) or [""])[0]
    if verb[:1] in WORDS["light_verbs"] and re.match(f".一?{MEASURE}", verb):
        verb = verb[0]
    sense: Sense = "begins" if rest.startswith("改") else "holds"
    slot = f"do:{(keys(verb) or [verb])[0]}"
    return Predicate(slot, sense, action[len(verb) :], company[0] if company else "", verb=verb)


def is_district(predicate: Predicate) -> bool:
    """Part of a city that may be known already."""
    ending = predicate.value.endswith(tuple(WORDS["districts"]))
    return (
        predicate.slot == "home"
        and ending
        and (
            len(predicate.value) <= 3
            or tagged(predicate.value[:2])[0][1] != "ns"
            or predicate.value[:2] in WORDS["districts"]
        )
    )

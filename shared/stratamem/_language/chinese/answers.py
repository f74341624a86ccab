"""Completes a short Chinese answer from the question before it."""

import re

from stratamem._language.chinese.clauses import parse
from stratamem._language.chinese.words import WORDS, any_of, has_substance

_WORD = "[^，。！？,.!?你您]"
_ASKED = re.compile(
    rf"[你您](?P<head>{_WORD}{{0,16}}?)"
    r"(?P<word>哪里|哪儿|哪[个座]城市|哪家公司|哪[一个种款所部本首位类]{1,2}|什么时候|什么名字|什么样的|什么类型的|什么|啥|多大|几岁|多少|几点|几[个只]|谁)"
    rf"(?P<tail>{_WORD}{{0,8}}?)[呢呀啊吗]?[？?]\W{{0,3}}$"
)
_YES_OR_NO = re.compile(rf"[你您](?:是否)?({_WORD}{{2,16}}?)[吗么][？?]\W{{0,3}}$")
_LIMITS = re.compile(r"(?:有没有|有什么|有啥|有).{0,6}?(过敏|忌口).{0,6}[？?]\W{0,3}$")
_ADDRESS = re.compile(r"(?:怎么称呼|如何称呼).{0,2}[？?]\W{0,3}$")
_YES = re.compile("是|是的|是啊|对|对的|对啊|嗯|嗯嗯|当然|没错|有|有的")
_NO = re.compile("不|不是|没有|没|不了")
_TRIM = re.compile(f"^(?:嗯|哦|呃|当然是|应该是|就是|主要是)[，, ]?|(?:{any_of(WORDS['particles'] - {'的', '了'})})$")
_NO_ANSWER = re.compile(
    f"[我你？?]|^(?:不|没|很|真|还|都|好|随便|保密|秘密|算了|等|猜|{any_of(WORDS['requests'])})|{any_of(WORDS['questions'])}"
)
_KEPT_TAILS = ("工作", "上班", "过敏", "上学", "读书", "人", "长大", "起床", "睡觉", "感兴趣", "下班")


def completed(reply: str, previous: str) -> str | None:
    """The whole statement, in the first person."""
    reply, question = reply.strip("。！!.~ ").replace(",", "，"), previous[-80:]
    first = reply.partition("，")[0]
    return _confirmed(first, question) or _filled(_TRIM.sub("", _TRIM.sub("", reply).partition("，")[0]), question)


def _confirmed(reply: str, question: str) -> str | None:
    asked = _YES_OR_NO.search(question)
    if not asked or re.search("我|想|要|还有|觉得|什么|不|没", asked[1]):
        return None
    clause = parse(asked[1])
    # Chinese says yes by repeating the verb.
    echo = _TRIM.sub("", parse(reply).rest).rstrip("了")
    repeats = bool(echo) and clause.rest.startswith(echo)
    denied = parse(reply).is_denied
    if _YES.fullmatch(reply) or (repeats and not denied):
        return f"我{asked[1]}"
    if not (_NO.fullmatch(reply) or repeats) or clause.rest.startswith("的"):
        return None
    if clause.rest.endswith("过敏"):
        return f"我{clause.rest[:-2]}不过敏"
    return f"我{'没' if re.match('有|.过', clause.rest) else '不'}{clause.rest}{'了' if '还' in clause.helpers else ''}"


def _filled(reply: str, question: str) -> str | None:
    if len(reply) > 20 or _NO_ANSWER.search(reply) or not (has_substance(reply) or re.search("[0-9十两三岁点]", reply)):
        return None
    if limit := _LIMITS.search(question):
        reply = re.sub("^有|^对|过敏$", "", reply)
        return f"我对{reply}过敏" if limit[1] == "过敏" and "忌口" not in question[-20:] else f"我忌口{reply}"
    if _ADDRESS.search(question):
        return f"叫我{reply.removeprefix('叫')}"
    asked = _ASKED.search(question)
    if not asked:
        return None
    head, word, tail = asked.groups()
    if word in ("多大", "几岁"):
        return f"我{head.removesuffix('今年')}{reply.rstrip('岁了')}岁"
    if head.endswith(("做", "从事")) and tail.startswith(("工作", "的", "职业", "行业")):
        return f"我是{reply.removeprefix('是')}" if not reply.startswith("做") else f"我{reply}"
    if head.endswith("有") and re.search("爱好|兴趣|喜欢", tail):
        return f"我喜欢{reply}"
    head = head.removesuffix("做") if head.endswith("喜欢做") else head
    overlap = next((size for size in (3, 2, 1) if head.endswith(reply[:size]) and len(reply) > size), 0)
    kept = tail.startswith(_KEPT_TAILS) or (word.startswith("几") and word != "几点")
    return f"我{head}{reply[overlap:]}{tail if kept and not reply.endswith(tail) else ''}"

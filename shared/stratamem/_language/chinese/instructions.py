"""Finds the orders and choices that hold beyond the next reply: 以后都用中文回答, 叫我老王, 就用Redis吧."""

import re

from stratamem._language.chinese.words import WORDS, any_of, has_substance

_POLITE = "(?:请|你们?|您|麻烦|我希望|希望|我想让|能不能|可不可以|可以|能|都|就|要|还是|尽量|一定|务必)"
_CONDUCT = f"(?:{any_of(WORDS['conduct'])})"
_STANDING = re.compile(
    f"{_POLITE}{{0,3}}(?P<mark>{any_of(WORDS['standing'])})[，, ]?{_POLITE}{{0,4}}(?=.{{0,10}}{_CONDUCT})"
)
_MANNER = re.compile(
    f"{_POLITE}{{0,3}}(?=(?:给我的|代码)?(?:{any_of(WORDS['replies'])}|跟我说话|和我说话)(?:我|问题)?(?:的时候|时|里|中)?(?:请|都|一律|尽量|要|不要|别|不用|统一)"
    f"|.{{2,10}}(?:的时候|时)(?:请|记得|要|只|都|不要|别)(?!我).{{0,4}}{_CONDUCT}"
    "|(?:[^我你]{2,6}[以之][后前])?(?:不要|别)再?给我(?:打电话|发(?:短信|邮件|提醒|通知|广告|推送))了?$"
    "|(?:未经|没有?经过)我的?(?:同意|允许|确认)(?:不要|不许|不准|不得|不能|别)"
    "|(?:改|删|动|提交|合并|部署|发送|执行|运行)[^我你这那]{0,6}?之?前(?:一定|都)?要?先(?:[跟和向]我确认|问我|问过我)|(?:缩进|命名|注释)(?:都|一律|统一)?用(?![不来]|.*还是)"
    f"|(?:不要|别)[用加说带].{{0,4}}(?:{any_of(WORDS['styles'])})|(?:不要|别)(?:再|总是|老是|老|每次都?).{{0,4}}{_CONDUCT})"
)
_CALL_ME = re.compile(
    f"(?:{_POLITE}|以后|今后|大家|直接|改|也|我觉得|朋友们?){{0,4}}(?:叫|称呼|喊)我为?(?P<name>[^了去来]{{1,12}}?)(?:就好|就行|就可以|好|即可)?了?"
)
_NOT_CALLED = re.compile(
    "请?(?:不要|别)再?(?:叫|称呼|喊)我(.{0,2}(?:亲|宝|宝贝|哥|姐|总|老师|先生|女士|美女|老板|阿姨|叔叔))了?"
)
_ASKS = re.compile("什么|怎么|哪|为啥|是不是|会不会")
_ADDRESSED = re.compile(f"回|答|你|请|我|别|不要|一律|都用|统一|{any_of(WORDS['replies'])}")
_CHOICE = re.compile(
    "那?(?:[我咱]们)?(?:还是|那?就|最终|最后)(?:决定)?(?P<verb>用|选|采用|改用|定)(?P<what>[^你这那它吗？?]{2,24}?)(?:吧|好了)"
)


def decision(text: str) -> str | None:
    """A choice among things that only the conversation names, such as 方案B, says nothing later on."""
    match = _CHOICE.fullmatch(text)
    if not match or not has_substance(match["what"]) or re.match("方案|第|选项|[前后]者", match["what"]):
        return None
    return f"决定{match['verb'].replace('定', '选')}{match['what']}"


def instruction(text: str) -> str | None:
    """What to say of the speaker, if the clause is such an order."""
    text = re.sub("(?:好吗|行吗|可以吗|吗)?[？?]?$", "", text) if re.search("能|可以|好吗|行吗", text) else text
    if _ASKS.search(text) or text.endswith(("吗", "？", "?")):
        return None
    if match := _CALL_ME.fullmatch(text):
        return f"希望被称为{match['name'].strip()}"
    if match := _NOT_CALLED.fullmatch(text):
        return f"不希望被称为{match[1]}"
    match = _STANDING.match(text) or _MANNER.match(text)
    if not match:
        return None
    mark = match.groupdict().get("mark")
    order = text[match.end() :]
    if order.startswith(("我", "有", "再", "会", "还", "多", "常", "的")) or re.search("你|我们", order):
        return None
    if mark in ("一直", "总是", "每次", "之后", "接下来", "记得", "默认", "统一") and not re.search(
        "回答|回复|请|你", text
    ):
        return None
    if not mark and re.match(".{2,10}(?:的时候|时)", order) and not re.search("请|记得|给我|回答|回复|说话", text):
        return None  # advice on how something is done
    if mark and not (_ADDRESSED.search(text) or re.search("[中英日法德韩][文语]|简[短洁]", order)):
        return None
    order = re.sub("(?<=回答|回复|示例|注释|解释)请|就行$|就好$|即可$", "", order)
    if called := _CALL_ME.fullmatch(order):
        return f"希望被称为{called['name']}"
    order = (
        re.sub("^别", "不要", order.removeprefix("给我的"))
        .replace("后别", "后不要")
        .removesuffix("我")
        .replace("我", "自己")
    )
    return f"希望助手{'始终' if order.startswith(('用', '使用', '说', '保持')) else ''}{order}"

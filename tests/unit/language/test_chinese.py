from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stratamem._language.chinese.words import WORDS, keys
from stratamem._language.extract import extract, parse_statement
from stratamem._schemas.reader import Utterance

AT = datetime(2025, 3, 12, 9, tzinfo=UTC)  # a Wednesday


def claims(text, previous=None):
    return extract(Utterance(text, AT, None, previous))


def facts(text, previous=None):
    return [claim.text for claim in claims(text, previous)]


def rows(table):
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


WORDINGS = """
    我是后端工程师，在网易上班，平时主要写Go。 | 用户是后端工程师。 | 用户在网易上班。 | 用户平时主要写Go。
    我周日去了植物园，人特别多，心情很好。 | 用户于2025-03-09去了植物园。
    我喜欢看展，尤其是摄影展，每次都很有收获。 | 用户喜欢看展，尤其是摄影展。
    我喜欢围棋，书法，钓鱼。 | 用户喜欢围棋，书法，钓鱼。
    哈哈哈 我刚搬到成都 好想吃火锅 | 用户刚搬到成都。
    昨天去看了话剧 太好看了 | 用户于2025-03-11去看了话剧。
    不吃香菜 不吃葱 | 用户不吃香菜。 | 用户不吃葱。
    恐怖片我很喜欢 | 用户很喜欢恐怖片。
    辣的我吃不了 | 用户吃不了辣的。
    那辆本田我卖了。 | 用户把本田卖了。
    我以前很喜欢打篮球，现在不打了。 | 用户以前很喜欢打篮球。 | 用户现在不打篮球了。
    我有一个女儿，今年五岁，喜欢画画。 | 用户有一个女儿，五岁，喜欢画画。
    我老公是医生，在协和医院工作。 | 用户的老公是医生。 | 用户的老公在协和医院工作。
    我妈有糖尿病，不能吃甜的。 | 用户的妈妈有糖尿病。 | 用户的妈妈不能吃甜的。
    老婆怀孕了 | 用户的老婆怀孕了。
    我司目前使用的是专业版套餐。 | 用户的公司目前使用的是专业版套餐。
    收货地址改成青岛市香港中路8号。 | 用户的收货地址改成青岛市香港中路8号。
    我打算明年考研。 | 用户打算于2026年考研。
    会议改到周五了。 | 用户的会议改到2025-03-14了。
    我们周会是周一上午十点。 | 用户的周会是周一上午十点。
    今天是我的生日 | 用户的生日是3月12日。
    我觉得我对猫毛过敏。 | 用户好像对猫毛过敏。
    你知道我喜欢拍照，有什么推荐吗？ | 用户喜欢拍照。
    就用Redis吧。 | 用户决定用Redis。
    车贷上个月还清了 | 用户提到车贷于2025-02还清了。
    官网由设计部维护。 | 用户提到官网由设计部维护。
    以后，请用英文回复我 | 用户希望助手始终用英文回复。
    别再给我推荐川菜了。 | 用户希望助手不要再给自己推荐川菜了。
    不要用表情符号。 | 用户希望助手不要用表情符号。
    以后叫我老王就行 | 用户希望被称为老王。
    我對花生過敏，而且不喜歡吃麵。 | 用户對花生過敏。 | 用户不喜歡吃麵。
    我最近在学 Rust，感觉 borrow checker 好难 | 用户最近在学 Rust。
    我有个妹妹。她在上海读大学。 | 用户有个妹妹。 | 用户的妹妹在上海读大学。
    我去年去了大理。我很喜欢那里。 | 用户于2024年去了大理。 | 用户很喜欢大理。
    我也很喜欢话剧 | 用户很喜欢话剧。
    刚看完沙丘2 太震撼了 | 用户刚看完沙丘2。
    我喜欢拉二胡，听民谣音乐，书法 | 用户喜欢拉二胡，听民谣音乐，书法。
    你也可以叫我阿杰 | 用户希望被称为阿杰。
    想跟你分享我考上了研究生 | 用户考上了研究生。
    我每月给家里寄两千 | 用户每月给家里寄两千。
    我女儿在县城上高中 | 用户的女儿在县城上高中。
    给爸爸买了台按摩椅 | 用户给爸爸买了台按摩椅。
    我哥在北京。喜欢打篮球。 | 用户的哥哥在北京。
"""


@pytest.mark.parametrize("row", rows(WORDINGS), ids=range(len(rows(WORDINGS))))
def test_a_turn_gives_short_facts_that_stand_alone(row):
    assert facts(row[0]) == row[1:]


NOTHING = """
    我去遛狗了，回聊 我现在要去做饭了 我想我需要冷静一下 我有点手足无措 我看了《你好！李焕英》
    我住的地方离公司很远 我喜欢的人不喜欢我 我裂开了 我换了个浏览器也不行。
    好的好的，收到了，谢谢！ 我会试试看的。 我有个问题 我先去吃饭了 我同意你的看法。 我想退货。
    我已经重启过路由器了，还是不行。 算了，不改了 下雨了，天黑了。 今天下暴雨 把标题改成红色
    服务挂了，接口返回500。 我的代码报错了，帮我看看。 那就用方案B吧 住在北京很贵。 喜欢就买吧。
    项目管理的核心是沟通。 小明住在北京，喜欢打球。 我知道他喜欢滑雪，喜欢吃辣。 我差点就辞职了。
    我在想要不要辞职。 我要是有钱就好了 你现在是我的管家，我是一个公爵。 我很喜欢它。 我很喜欢这种风格。
    我常去那里。 希望以后的日子里我们可以继续聊天。 我遇到了一些麻烦。
"""


@pytest.mark.parametrize("text", NOTHING.split(), ids=range(len(NOTHING.split())))
def test_talk_tasks_other_people_and_dangling_words_give_nothing(text):
    assert facts(text) == []


ANSWERS = """
    你住在哪个城市？ | 成都啊 | 用户住在成都。
    你是做什么工作的？ | 护士 | 用户是护士。
    你对什么过敏吗？ | 芒果 | 用户对芒果过敏。
    你有什么忌口吗？ | 香菜 | 用户忌口香菜。
    请问怎么称呼您？ | 小李 | 用户希望被称为小李。
    你喜欢喝咖啡吗？ | 不喜欢 | 用户不喜欢喝咖啡。
    你今年多大了？ | 32 | 用户32岁。
    你有几个孩子？ | 两个 | 用户有两个孩子。
    你的猫叫什么名字？ | 团子 | 用户的猫叫团子。
    推荐你读《三体》。 | 这本书我很喜欢。 | 用户很喜欢《三体》。
    你想吃什么？ | 随便
    你觉得哪个方案好？ | 第二个
    我妈住院了。 | 她喜欢吃苹果
    可以读《三体》或者《球状闪电》。 | 这本书我很喜欢。
"""


@pytest.mark.parametrize("row", rows(ANSWERS), ids=range(len(rows(ANSWERS))))
def test_the_previous_turn_completes_a_reply_only_when_it_leaves_no_doubt(row):
    assert facts(row[1], previous=row[0]) == row[2:]


READINGS = """
    我在 Shopee 做 data analyst | statement | identity | works_at Shopee | works_as data analyst
    我在协和医院工作 | statement | identity | works_at 协和医院
    我在杭州工作 | statement | identity | works_in 杭州
    我住在成都 | statement | identity | lives_in 成都
    我住朝阳区 | statement | identity | lives_in 朝阳区
    我是湖南人 | statement | identity | from 湖南
    我养了一只狗，叫大黄 | statement | identity | has_pet 大黄
    我对海鲜、芒果和青霉素过敏 | constraint | constraints | allergic_to 芒果 | allergic_to 青霉素
    我從來不喝酒 | constraint | constraints | avoids 酒
    我在吃降压药 | constraint | constraints
    我血糖高 | constraint | constraints
    我最喜欢的颜色是蓝色 | preference | preferences | likes 蓝色
    超喜欢五月天 | preference | preferences
    我们最终选了gRPC | decision | work
    我最近开始学日语 | statement | work
    我们决定用Kafka | decision | work
"""


@pytest.mark.parametrize("row", rows(READINGS), ids=range(len(rows(READINGS))))
def test_a_fact_has_its_kind_its_section_and_its_triples(row):
    (claim,) = claims(row[0])
    assert [claim.kind, claim.section] == row[1:3]
    assert set(row[3:]) <= {f"{triple.predicate} {triple.object}" for triple in claim.relations}


CHANGES = """
    我每天喝两杯咖啡 | 咖啡不喝了，改喝茶
    我养了一只仓鼠 | 仓鼠前天死了
    我在学日语 | 日语放弃了
    我用Notion记笔记 | 笔记全搬到Obsidian了
    我的房租是六千五 | 房租降到五千八了
    我的导师是刘教授 | 我换导师了
    我女朋友叫小岚 | 和小岚分手了
    我开了一家花店 | 花店上个月关门了
    我是产品经理 | 转岗做运营了
    我怕狗 | 现在不怕狗了
    我住在海淀区 | 我搬到厦门了
    我住在臺北 | 我搬到高雄了
"""
COMPATIBLE = """
    我在网易工作 | 我在杭州工作
    我在网易工作 | 小王从网易离职了
    我在杭州上班 | 我十年前在广州上班
    我在写毕业论文 | 论文第三章写完了
    我在读研二 | 我师兄退学了
    我是程序员 | 我是后端工程师
    我住在北京 | 我搬到海淀区了
    我养了一只仓鼠 | 邻居家的仓鼠死了
    我每天坐地铁上班 | 地铁今天停了
    我喜欢喝奶茶 | 今天不喝奶茶了
    我在吃布洛芬 | 布洛芬吃完了
"""


@pytest.mark.parametrize(("earlier", "later"), rows(CHANGES), ids=range(len(rows(CHANGES))))
def test_a_change_supersedes(ledger, earlier, later):
    (old,) = ledger.say(earlier, "2025-01-06").active
    assert ledger.say(later).retired == [old]


@pytest.mark.parametrize(("earlier", "later"), rows(COMPATIBLE), ids=range(len(rows(COMPATIBLE))))
def test_a_compatible_statement_supersedes_nothing(ledger, earlier, later):
    assert ledger.say(earlier, "2025-01-06").active
    assert ledger.say(later).retired == []


def test_both_scripts_say_the_same(ledger):
    assert ledger.say("我对虾过敏").say("我對蝦過敏").active == ["用户对虾过敏。"]


@pytest.mark.parametrize(("spoken", "written"), [("六千五", "6500"), ("一万二", "1.2万"), ("六月十号", "6月10号")])
def test_a_number_is_the_same_in_characters_and_in_digits(spoken, written):
    assert keys(spoken) == keys(written)


PIECES = sorted({*"我我我的了，，。 是在把从到成叫一个万0", "我们", "提到", "妈", "猫", "《", "》"})
PIECES_OF_LISTS = sorted(word for words in WORDS.values() for word in words)
TEXTS = st.lists(st.sampled_from(PIECES) | st.sampled_from(PIECES_OF_LISTS), max_size=10).map("".join)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(TEXTS, TEXTS)
def test_any_string_of_listed_words_is_read_without_error(text, previous):
    for claim in claims(f"我{text}", f"你{previous}？") + claims(text, previous):
        assert claim.text.startswith("用户")
        assert claim.quote in f"我{text}"
    assert parse_statement(f"用户{text}", kind=None, speaker=None, at=AT).text == f"用户{text}"

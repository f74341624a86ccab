"""Memories, queries that share no word with the one that they ask for, and queries about nothing stored."""

ENGLISH = {
    "My automobile needs new tyres.": "car wheels",
    "I keep three hives of bees on the roof.": "Where does the honey come from?",
    "Prawns give me a terrible rash.": "Which seafood am I allergic to?",
    "I teach algebra at a secondary school.": "Who works as a maths tutor?",
    "We climbed Mont Blanc in August.": "mountain hiking trip",
    "I drink two espressos before noon.": "How much coffee do I have?",
    "My grandmother knitted me a woollen scarf.": "handmade winter clothing",
    "The burglar stole our television.": "Was there a robbery?",
}
ENGLISH_UNRELATED = [
    "quantum entanglement",
    "What is the capital of Peru?",
    "kubernetes ingress timeout",
    "Which chess opening is best?",
    "When does the passport expire?",
    "Who composed that opera?",
]
CHINESE = {
    "我的汽车需要换轮胎。": "座驾保养维修",
    "一吃虾就浑身起疹子。": "对海鲜过敏吗？",
    "我在中学教代数。": "谁是老师？",
    "八月我们登上了泰山。": "爬高峰徒步旅行",
    "上午总要来两杯浓缩咖啡。": "平时爱喝什么饮料？",
    "小偷把电视搬走了。": "家里遭过盗窃吗？",
}
CHINESE_UNRELATED = ["量子纠缠", "秘鲁首都叫什么？", "护照何时到期？", "国际象棋开局", "股票涨跌"]
ACROSS = {
    "car tyres": "我的汽车需要换轮胎。",
    "Do I drink coffee?": "上午总要来两杯浓缩咖啡。",
    "Who stole the television?": "小偷把电视搬走了。",
    "Am I allergic to shrimp?": "一吃虾就浑身起疹子。",
}


def remember(memory, texts, user_id="ana"):
    """Each in a session of its own, so that none is found as the neighbour of another."""
    for number, text in enumerate(texts):
        memory.add(text, user_id=user_id, session_id=f"s{number}", wait=True)


def first_hits(memory, queries, user_id="ana"):
    """The text of each query's best turn, or None."""
    recalls = [memory.recall(query, user_id=user_id, layers=["turn"]) for query in queries]
    assert [recall.degraded for recall in recalls] == [[]] * len(recalls)
    return [recall.hits[0].text if recall.hits else None for recall in recalls]

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stratamem._index.documents import Scope
from stratamem._recall.ranking.preferences import asks_advice, preference_pool, standing
from stratamem._recall.ranking.retrieval import fetch_all, survey
from stratamem._recall.ranking.search import linked

PERSONAL = ("I keep bees.", "I drive a Volvo.", "My sister lives in Graz.")


@pytest.mark.parametrize("filler", [0, 3000])
@pytest.mark.parametrize("strategy", ["hybrid", "keyword", "embedding"])
def test_a_query_about_nothing_stored_gets_no_hits(space, filler, strategy):
    for text in PERSONAL:
        space.say(text)
    space.fill(filler)
    for query in ("How do volcanoes form?", "Explain the French Revolution", "What is the boiling point of mercury?"):
        assert space.keys(query, strategy) == []


@pytest.mark.parametrize("filler", [0, 3000])
def test_a_paraphrase_with_no_shared_word_is_found(space, filler):
    wanted = space.say("My dog Biscuit is a beagle.")
    space.fill(filler)
    assert space.keys("Do I have any pets?") == [wanted]


def standing_for(space, text, scope):
    query = space.query(text)
    [(_, facts)] = fetch_all(space.index, query, survey(space.index, query, scope), [preference_pool(scope, 5)])
    return standing(facts, 5)


def test_in_a_tiny_space_a_good_match_does_not_drag_in_the_rest(space):
    keys = [space.say(text) for text in PERSONAL]
    assert space.keys("What car do I drive?") == [keys[1]]


def test_chinese_is_matched_by_its_words_not_by_the_model_s_guess(space):
    cat, prawn, crab = map(space.say, ("我的猫叫汤圆，周末我常去西湖骑车。", "我对虾过敏。", "我对蟹过敏。"))
    assert space.keys("西湖") == space.keys("我的猫叫什么？") == [cat]
    assert space.keys("虾") == [prawn]
    assert set(space.keys("我对什么过敏？")) == {prawn, crab}
    assert space.keys("火山是怎么形成的？") == []


@pytest.mark.parametrize("text", ["team-7_a", "c++ (parser", '"AND OR NOT*', "<|endoftext|>", "\ufffd", "🎉", "hi"])
@pytest.mark.parametrize("strategy", ["hybrid", "keyword"])
def test_odd_text_finds_itself(space, text, strategy):
    space.fill(40)
    wanted = space.say(text)
    assert space.keys(text, strategy)[0] == wanted


def test_any_query_gets_finite_scores_even_from_an_empty_space(new_space):
    empty, space = new_space(), new_space()
    for text in ("", "???", *PERSONAL):
        space.derive(text, space.say(text, speaker="A. (Ana) *"))

    @settings(derandomize=True, deadline=None, max_examples=60)
    @given(st.text(max_size=30) | st.sampled_from(["on 29 February", "in 9999", "A. (Ana) *", "bees " * 5000]))
    def check(text):
        assert empty.search(text) == []
        assert all(0 <= hit.score < 2 for hit in space.search(text))

    check()


@pytest.mark.parametrize("query", ["What did we talk about last week?", "上周我们聊了什么？"])
def test_a_period_alone_finds_what_was_said_in_it(space, query):
    space.fill(300)
    space.say("We talked about rent last week.", days_ago=90)
    then = {space.say(text, session="then", days_ago=7) for text in PERSONAL}
    space.say("The boiler is fixed.", session="since", days_ago=0)
    assert set(space.keys(query)) == then


def test_a_month_without_a_year_is_found_in_an_earlier_year(space):
    march = space.say("I went hiking in the hills.", session="one", days_ago=365 * 3 + 95)
    space.say("I went hiking by the coast.", session="two", days_ago=365 * 3)
    assert space.keys("Where did I hike in March?")[0] == march


def test_a_day_is_found_in_a_turn_that_spoke_of_it_beforehand(space):
    space.fill(40)
    wanted = space.say("I see the dentist on 19 June.")
    assert space.keys("What do I have tomorrow?") == [wanted]


def test_a_request_for_today_does_not_bring_up_all_that_was_said_today(space):
    space.fill(40, days_ago=0)
    assert space.keys("What should I cook today?") == []


def test_standing_facts_are_those_that_bear_on_the_request(space):
    diet = {space.add(text, kind="constraint") for text in ("I'm vegetarian.", "I don't eat dairy.")}
    space.add("I prefer tabs to spaces.", kind="preference")
    space.add("I had dinner with Bo.", kind="event")
    space.fill(300)
    assert {hit.key for hit in standing_for(space, "Any ideas for dinner?", Scope())} == diet
    assert standing_for(space, "How do volcanoes form?", Scope()) == []
    assert standing_for(space, "dinner", Scope(layers=frozenset({"turn"}))) == []


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("Any ideas for dinner?", True),
        ("Where should we stay in Graz?", True),
        ("Book me a table for Friday", True),
        ("晚上吃点什么？", True),
        ("Which hotel did you recommend?", False),
        ("你上次推荐的书叫什么？", False),
        ("Where does my sister live?", False),
    ],
)
def test_a_request_for_advice_is_told_from_a_question_about_the_past(query, advice):
    assert asks_advice(query) == advice


def test_linked_facts_come_rarest_entity_first_and_skip_hubs(space):
    for _ in range(30):
        space.add("about the hub", entities=("hub",), embedded=False)
    rare = space.add("about Graz", entities=("graz",), days_ago=50)
    older, newer = (space.add("about Bo", entities=("bo", "hub"), days_ago=days) for days in (9, 2))
    space.add("once about Bo", entities=("bo",), valid_to=1)
    assert linked(space.index, ["hub", "bo", "graz", "unknown"], Scope(), 10) == [rare, newer, older]


def test_linked_facts_do_not_depend_on_the_order_of_the_entities(space):
    space.add("about Bo", entities=("bo",), days_ago=9)
    space.add("about Graz", entities=("graz",), days_ago=8)
    space.add("about both", entities=("bo", "graz"))
    assert linked(space.index, ["bo", "graz"], Scope(), 2) == linked(space.index, ["graz", "bo"], Scope(), 2)

import pytest

from stratamem._index.documents import Document
from stratamem._index.features import TRAITS, analyse
from stratamem._recall.ranking.query import text_to_embed
from stratamem._text.chunks import passage_spans

TURNS = frozenset({"turn"})


@pytest.mark.parametrize("role", ["assistant", "tool", "system"])
@pytest.mark.parametrize(("exact", "near"), [("ERR_4012", "ERR_4013"), ("v2.3.1", "v2.3.10"), ("team-7_a", "team-7_b")])
def test_an_exact_identifier_comes_first_whoever_said_it(space, role, exact, near):
    space.fill(60)
    space.say(f"I saw {near} in my Grafana logs. What does it mean?")
    wanted = space.say(f"Trace follows. {'The worker restarted and drained its backlog. ' * 20}Found {exact}.", role)
    space.say(f"I think {near} is what we have in Berlin.")
    assert space.keys(exact)[0] == space.keys(f"What do we know about {exact}?")[0] == wanted


@pytest.mark.parametrize("role", ["user", "assistant", "tool"])
@pytest.mark.parametrize("query", ["kombucha", "kombucha brewing", "How long should kombucha ferment?"])
def test_the_matching_turn_outranks_its_neighbours(space, role, query):
    space.fill(60)
    space.say("I am back from my trip to Lisbon with Maria.")
    wanted = space.say("Brewing kombucha means letting it ferment for ten days. Anything else?", role)
    space.say("I need to call my landlord in Berlin tomorrow.")
    assert space.keys(query)[0] == wanted


def test_an_answer_is_found_through_its_question(space):
    space.fill(60)
    space.say("Where did you go for your honeymoon?", "assistant")
    answer = space.say("Madeira, for two weeks.")
    assert answer in space.keys("Where was my honeymoon?")[:2]


def test_a_burst_of_short_messages_is_found_together(space):
    space.fill(60)
    burst = [space.say(text) for text in ("ok so", "the dentist", "moved it", "to friday", "lol")]
    assert {burst[1], burst[2], burst[3]} <= set(space.keys("When was the dentist moved to?")[:4])


def test_a_query_that_names_a_speaker_prefers_what_they_said(space):
    ana = space.say("I play the cello.", "assistant", "one", speaker="Ana Reis")
    will = space.say("I play the drums.", "user", "two", speaker="Will")
    assert space.keys("What does Ana play?")[0] == space.keys("Will you tell me who plays cello?")[0] == ana
    assert space.keys("What does Will play?")[0] == will
    assert space.keys("Who is Ana?") == [ana]


def test_asking_what_the_assistant_said_prefers_the_assistant(space):
    space.say("I need a good book about sailing.")
    answer = space.say("Try the sailing book Longitude.", "assistant")
    assert space.keys("Which sailing book did you recommend?")[0] == answer


def test_a_turn_without_vectors_competes_by_its_words(space):
    space.fill(300)
    space.say("The gym has new lockers.")
    new = space.say("My locker code word is quillfern.", session="new", embedded=False)
    assert space.keys("What is my locker code?")[0] == space.keys("quillfern")[0] == new


def test_the_end_of_a_long_message_is_found_by_meaning(space):
    space.fill(60)
    text = "The quarterly report lists revenue by region. " * 200 + "My physician prescribed antibiotics."
    wanted = space.say(text)
    best = space.search("What medicine did the doctor give me?")[0]
    assert (best.key, best.best_passage) == (wanted, len(passage_spans(text)) - 1)


def test_a_filter_finds_one_memory_among_many_that_match_better(space):
    for _ in range(500):
        space.say("The invoice is overdue.")
    tagged = space.say("Lunch was late and someone mentioned an invoice.", facets=("tag",))
    assert space.keys("overdue invoice", facets=("tag",)) == [tagged]


def test_each_strategy_uses_only_its_own_signals(space):
    space.say("My automobile broke down.")
    assert space.keys("car trouble", "keyword") == []
    assert "meaning" not in space.search("automobile", "keyword")[0].parts
    assert not {"words", "graph"} & set(space.search("automobile", "embedding")[0].parts)


def test_parts_add_up_and_ties_go_to_the_newer(space):
    older, newer = space.add("I keep bees."), space.add("I keep bees.")
    hits = space.search("bees")
    assert [hit.key for hit in hits] == [newer, older]
    assert sum(hits[0].parts.values()) == pytest.approx(hits[0].score)
    assert 0.5 < hits[0].score < 1.1


def test_a_good_match_in_one_space_outscores_a_poor_one_in_another(new_space):
    poor, good = new_space(), new_space()
    poor.say("I had a nice time at the release party.")
    good.fill(300)
    good.add("The release checklist lives in the ops wiki.")
    assert good.search("release checklist")[0].score > 1.2 * poor.search("release checklist")[0].score


def test_facts_do_not_change_how_turns_are_ranked(space):
    space.fill(150)
    before = space.search("simplify the cache", layers=TURNS)
    for turn in range(1, 150):
        space.derive("Wants to simplify the cache.", turn)
    assert [hit for hit in space.search("simplify the cache") if hit.layer == "turn"] == before


def test_a_fact_ranks_about_level_with_its_turn_and_above_its_scene(space):
    space.fill(60)
    turn = space.say("Busy week here. I adopted a beagle called Biscuit. The weather is awful.")
    fact = space.derive("I adopted a beagle called Biscuit.", turn)
    scene = space.add("Pets\nI adopted a beagle called Biscuit.\nThe beagle sleeps in the hall.", "scene", "topic")
    scores = {hit.key: hit.score for hit in space.search("What is my beagle called?")}
    assert scores[scene] < scores[turn] <= scores[fact] < 1.3 * scores[turn]
    assert space.keys("Give me an overview of my pets")[0] == scene


def test_naming_an_entity_lifts_its_fact_and_that_fact_s_turn(space):
    turn = space.say("Biscuit chewed my shoe.")
    space.derive("Biscuit chewed my shoe.", turn, entities=("biscuit",))
    assert ["graph" in hit.parts for hit in space.search("What did Biscuit do?")] == [True, True]


@pytest.mark.parametrize(
    ("query", "subject"),
    [
        ("Could you give me a short summary of the kitchen remodel so far?", "the kitchen remodel ?"),
        ("Walk me through my visa application in chronological order", "my visa application"),
        ("What is on my shopping list?", "What is on my shopping list?"),
        ("What was in order #4411?", "What was in order #4411?"),
        ("Where was I brought up?", "Where was I brought up?"),
        ("Can you remind me?", "Can you remind me?"),
    ],
)
def test_the_wrapping_of_a_request_is_not_searched_for(query, subject):
    assert text_to_embed(query, frozenset()) == subject


@pytest.mark.parametrize(
    ("text", "traits"),
    [
        ("Always give amounts in euros.", {"instructs"}),
        ("Thanks. Please never bring up my ex.", {"instructs"}),
        ("以后请用中文回答", {"instructs"}),
        ("I'd rather take the train.", {"prefers"}),
        ("我不喜欢香菜", {"prefers"}),
        ("Always a pleasure! Never tried it. I always walk.", set()),
        ("I'd love to. It was sushi like no other.", set()),
    ],
)
def test_instructions_and_preferences_are_told_from_their_look_alikes(text, traits):
    values = analyse(Document(1, "turn", "message", text, 0))[0][-1]
    assert {name for name, value in zip(TRAITS, values, strict=True) if value} & {"instructs", "prefers"} == traits


def test_a_request_brings_up_the_instruction_that_bears_on_it(space):
    space.fill(60)
    rule = space.say("Always give recipe quantities in grams.", session="rules")
    for n, dish in enumerate(("soup", "risotto", "curry", "salad", "stew", "pie")):
        space.say(f"That {dish} recipe turned out fine.", session=f"dinner{n}")
    assert rule in space.keys("Find a recipe for pancakes")[:2]
    assert rule not in space.keys("Simplify the cache")[:10]


def test_the_first_mention_leads_only_when_the_query_looks_back(space):
    space.fill(60)
    first = space.say("The rent is 900 euros.", session="one", days_ago=90)
    latest = space.say("The rent is 900 euros.", session="two", days_ago=10)
    assert space.keys("What was the rent?")[0] == first
    assert space.keys("What is the rent?")[0] == latest

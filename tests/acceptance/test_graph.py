from datetime import UTC, datetime

import pytest

from stratamem import InvalidInputError, NotFoundError
from tests.support.helpers import fact_about, said


def triples(graph, status="active"):
    return {(r.subject, r.predicate, r.object) for r in graph.relations if r.status == status}


def names(memory, user_id="ana"):
    return sorted(entity.name for entity in memory.entities(user_id=user_id))


def triple(subject, predicate, target):
    return {"subject": subject, "predicate": predicate, "object": target}


def tell(memory, *messages, **more):
    memory.add(list(messages), **{"user_id": "ana", "wait": True, **more})


def test_a_neighbourhood_has_typed_entities_and_relations_that_cite_their_facts(memory):
    tell(memory, "I live in Porto.", "I work at Siemens.", "I'm allergic to sesame.")
    graph = memory.graph("user", user_id="ana")
    assert (graph.entity.name, graph.entity.type, graph.entity.fact_count) == ("User", "person", 3)
    assert {("Porto", "place"), ("Siemens", "organization")} < {(e.name, e.type) for e in graph.neighbours}
    assert {r.predicate for r in graph.relations} == {"lives_in", "works_at", "allergic_to"}
    porto = memory.graph(" PORTO", user_id="ana")
    home = fact_about(memory, "Porto")
    assert [r.fact_ids for r in porto.relations] == [[home.id]]
    assert (porto.facts, porto.truncated) == ([home], False)
    assert names(memory) == ["Porto", "Siemens", "User", "sesame"]


def test_outdated_relations_are_marked_and_as_of_gives_what_held_then(memory):
    tell(memory, said("I live in Lyon.", "2024-01-10T09:00Z"), said("I moved to Porto.", "2025-02-01T09:00Z"))
    tell(memory, said("I live in Graz.", "2019-05-01T09:00Z"), session_id="old")
    graph = memory.graph("User", user_id="ana")
    assert triples(graph) == {("User", "lives_in", "Porto")}
    assert triples(graph, "superseded") == {("User", "lives_in", "Lyon"), ("User", "lives_in", "Graz")}
    [lyon] = memory.graph("User", user_id="ana", as_of="2024-06-30").relations
    assert (lyon.object, lyon.valid_to) == ("Lyon", datetime(2025, 2, 1, 9, tzinfo=UTC))
    assert [e.name for e in memory.graph("User", user_id="ana", as_of="2020-01-01T00:00+08:00").neighbours] == ["Graz"]
    early = memory.graph("Porto", user_id="ana", as_of="2024-06-30")
    assert (early.neighbours, early.relations, early.facts) == ([], [], [])


def test_a_relation_that_ended_and_began_again_appears_twice(memory):
    for year, city in ((2020, "Lyon"), (2022, "Porto"), (2024, "Lyon")):
        tell(memory, said(f"I moved to {city}.", f"{year}-03-01T09:00Z"))
    relations = memory.graph("Lyon", user_id="ana").relations
    assert [(r.status, r.valid_from.year) for r in relations] == [("active", 2024), ("superseded", 2020)]


def test_look_alike_users_and_tenants_share_no_entity_or_hop(open_tenant):
    red, red_fox = open_tenant("red"), open_tenant("red_fox")
    spaces = [(red, user) for user in ("u1", "u10", "U1", "u1 ", "*", "fox_a")] + [(red_fox, "a")]
    for number, (memory, user) in enumerate(spaces):
        memory.write("A lead.", user_id=user, id="n", relations=[triple("Acme", "sells", f"item{number}")])
    for number, (memory, user) in enumerate(spaces):
        graph = memory.graph("Acme", user_id=user, hops=3)
        assert (triples(graph), graph.entity.fact_count) == ({("Acme", "sells", f"item{number}")}, 1)
        assert names(memory, user) == ["Acme", f"item{number}"]
        with pytest.raises(NotFoundError):
            memory.graph(f"item{(number + 1) % len(spaces)}", user_id=user)


def test_an_unknown_entity_is_not_found_and_not_repeated(memory):
    assert names(memory) == []
    for entity in ("quillfern", "%", "' OR 1=1 --", "\u0301", "🐝"):
        with pytest.raises(NotFoundError, match=r"^entity: this user has no such entity$"):
            memory.graph(entity, user_id="ana")


@pytest.mark.parametrize("wrong", [{"entity": " "}, {"entity": "a\0"}, {"hops": 4}, {"limit": 0}, {"as_of": "soon"}])
def test_bad_arguments_are_refused_by_name(memory, wrong):
    with pytest.raises(InvalidInputError, match=f"^{next(iter(wrong))}"):
        memory.graph(**{"entity": "User", "user_id": "ana", **wrong})


def test_forgetting_takes_entities_and_triples_with_it(memory):
    tell(memory, "I live in Quillfern.", session_id="a")
    tell(memory, "I work at Siemens.", session_id="b")
    memory.forget(user_id="ana", session_id="a")
    assert names(memory) == ["Siemens", "User"]
    assert "Quillfern" not in memory.graph("User", user_id="ana", hops=3).model_dump_json()
    with pytest.raises(NotFoundError):
        memory.graph("Quillfern", user_id="ana")
    memory.forget(user_id="ana", everything=True)
    assert names(memory) == []


def test_an_edit_replaces_what_the_fact_put_into_the_graph(memory):
    tell(memory, "I live in Lyon.")
    fact = memory.update(fact_about(memory, "Lyon").id, user_id="ana", text="User lives in Paris.")
    assert names(memory) == ["Paris", "User"]
    memory.update(fact.id, user_id="ana", relations=[triple("User", "rents_in", "paris")])
    assert triples(memory.graph("Paris", user_id="ana")) == {("User", "rents_in", "Paris")}


def test_a_note_gives_the_triples_of_its_text_and_of_its_writer(memory):
    note = memory.write("I work at Siemens.", user_id="ana", relations=[triple("Siemens", "based_in", "Munich"), "n2"])
    assert triples(memory.graph("Siemens", user_id="ana")) == {
        ("User", "works_at", "Siemens"),
        ("Siemens", "based_in", "Munich"),
    }
    memory.delete(note.id, user_id="ana")
    assert names(memory) == []


def test_each_hop_reaches_one_step_further(memory):
    for subject, target in ("ab", "bc", "cd", "de"):
        memory.write("A link.", user_id="ana", relations=[triple(subject, "feeds", target)])
    reached = [[e.name for e in memory.graph("a", user_id="ana", hops=hops).neighbours] for hops in (1, 2, 3)]
    assert reached == [["b"], ["b", "c"], ["b", "c", "d"]]


def test_a_hub_is_truncated_to_what_says_the_most_and_every_entity_is_listed_once(memory):
    tell(memory, "I live in Porto.")
    for batch in range(3):
        owned = [triple("User", "owns", f"stamp {batch}-{number}") for number in range(70)]
        memory.write("An album.", user_id="ana", relations=owned)
    graph = memory.graph("User", user_id="ana", limit=1)
    assert (triples(graph), graph.truncated, graph.entity.fact_count) == ({("User", "lives_in", "Porto")}, True, 4)
    assert not memory.graph("User", user_id="ana", limit=4).truncated
    assert len(names(memory)) == len(set(names(memory))) == 212


def test_each_named_speaker_is_an_entity(memory):
    tell(memory, said("I live in Porto.", name="Rui"), said("I live in Oslo.", name="Kari"))
    assert triples(memory.graph("rui", user_id="ana")) == {("Rui", "lives_in", "Porto")}
    assert names(memory) == ["Kari", "Oslo", "Porto", "Rui"]


def test_facts_about_a_name_and_about_its_alias_meet_until_the_link_is_forgotten(memory):
    tell(memory, "My mom lives in Oslo.", session_id="a")
    tell(memory, "My mother Ilse is a nurse.", session_id="b")
    for name in ("ilse", "User's mother", "my mom"):
        graph = memory.graph(name, user_id="ana")
        assert (graph.entity.name, graph.entity.aliases, graph.entity.fact_count) == ("Ilse", ["User's mother"], 2)
        assert {("User", "has_mother", "Ilse"), ("Ilse", "lives_in", "Oslo")} < triples(graph)
    assert names(memory) == ["Ilse", "Oslo", "User", "nurse"]
    memory.forget(user_id="ana", session_id="b")
    assert "Ilse" not in memory.graph("my mother", user_id="ana", hops=3).model_dump_json()


@pytest.mark.parametrize("second", ["My sister Bea plays chess.", "I have two sisters.", "My other sister is a vet."])
def test_two_sisters_are_never_folded_into_one(memory, second):
    tell(memory, "My sister Ana is a nurse.", second, "My sister lives in Oslo.")
    ana = memory.graph("Ana", user_id="ana")
    assert (ana.entity.aliases, ana.entity.fact_count) == ([], 1)
    assert triples(memory.graph("Oslo", user_id="ana")) == {("User's sister", "lives_in", "Oslo")}


def test_the_users_own_name_is_the_user_unless_a_relative_bears_it_too(memory):
    tell(memory, "My name is Tom.", "I live in Porto.")
    assert triples(memory.graph("tom", user_id="ana")) == {("User", "named", "Tom"), ("User", "lives_in", "Porto")}
    tell(memory, "My son Tom plays chess.")
    assert memory.graph("Tom", user_id="ana").entity.aliases == ["User's son"]


def test_aliases_chain_and_may_point_at_each_other(memory):
    for note in ("Robert goes by Rob.", "Rob goes by Bob.", "Bob is also known as Robert.", "Bob works at Acme."):
        memory.write(note, user_id="ana")
    [person] = {memory.graph(name, user_id="ana").entity.name for name in ("Robert", "Rob", "Bob")}
    assert names(memory) == ["Acme", person]
    assert memory.graph("Robert", user_id="ana").entity.fact_count == 4


def test_chinese_names_and_aliases_are_found(memory):
    tell(memory, "我的猫叫汤圆。", "我的猫喜欢吃鱼。")
    for name in ("汤圆", "我的猫"):
        graph = memory.graph(name, user_id="ana")
        assert (graph.entity.name, graph.entity.type) == ("汤圆", "animal")
        assert triples(graph) == {("用户", "has_pet", "汤圆"), ("汤圆", "likes", "鱼")}
    assert memory.graph("User", user_id="ana").entity.fact_count == 2

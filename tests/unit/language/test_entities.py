from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stratamem._language.extract import parse_statement

NOW = datetime(2025, 3, 12, tzinfo=UTC)


def read(text, speaker=None):
    return parse_statement(text, kind=None, speaker=speaker, at=NOW)


def types(text):
    return {entity.name: entity.type for entity in read(text).entities}


def aliases(text, speaker=None):
    return {entity.name: entity.aliases for entity in read(text, speaker).entities if entity.aliases}


def triples(text):
    return {f"{r.subject} | {r.predicate} | {r.object}" for r in read(text).relations}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("User works at Bank of Ireland.", {"Bank of Ireland": "organization"}),
        ("User visited Lake Bled with Dr. Novak.", {"Lake Bled": "place", "Dr. Novak": "person"}),
        ("User uses Python 3.12 and vim.", {"Python": "technology", "vim": "technology"}),
        ("User loves playing chess and hiking.", {"chess": "activity", "hiking": "activity"}),
        ("User likes to swim.", {"swimming": "activity"}),
        ("User loves Thai food.", {"Thai food": "food"}),
        ("User speaks Thai.", {"Thai": "language"}),
        ("User loves Lord of the Flies.", {"Lord of the Flies": "work"}),
        ('User finished "The Salt Path" on Tuesday.', {"The Salt Path": "work"}),
        ("User is allergic to pollen and cashews.", {"pollen": "substance", "cashews": "food"}),
        ("User ran the Leeds Marathon.", {"Leeds Marathon": "event"}),
        ("User owns a theremin.", {"theremin": "thing"}),
        ("Zed works at Acme.", {"Zed": "person", "Acme": "organization"}),
        ("Lately Maria has been tired.", {"Maria": "person"}),
        ("用户对虾过敏。", {"虾": "food"}),
        ("用户喜欢打网球。", {"网球": "activity"}),
        ("用户在杭州读了《围城》。", {"杭州": "place", "围城": "work"}),
    ],
)
def test_entities_have_their_types(text, expected):
    assert types(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Invoices go out on Mondays in March.",
        "User has a great time.",
        "User likes the idea.",
        "User likes getting up early.",
        "User loves curling up on the sofa.",
        "Maybe User needs an AI-generated PDF by Q3.",
        'User said "no more of this" to an Irish driver.',
        "User's dog walker is late.",
        "用户有一些烦恼。",
        "用户买了很多东西。",
    ],
)
def test_what_names_nothing_is_no_entity(text):
    assert (types(text), triples(text)) == ({}, set())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("User's sister Ana lives in Oslo.", {"Ana": ["User's sister"]}),
        ("Ilse is User's mom.", {"Ilse": ["User's mother"]}),
        ("User's older brother, Teo, is a pilot.", {"Teo": ["User's older brother", "User's brother"]}),
        ("User has a puppy named Rex.", {"Rex": ["User's dog"]}),
        ("User's cat's name is Miso.", {"Miso": ["User's cat"]}),
        ("User's sister has a cat called Tofu.", {"Tofu": ["User's sister's cat"]}),
        ("User's daughter May is five.", {"May": ["User's daughter"]}),
        ("Robert, who goes by Bob, leads the team.", {"Robert": ["Bob"]}),
        ("User works at International Business Machines (IBM).", {"International Business Machines": ["IBM"]}),
        ("User works at the WHO (World Health Organization).", {"World Health Organization": ["WHO"]}),
        ("User's name is Jo Park.", {"User": ["Jo Park", "Jo"]}),
        ("用户的猫叫汤圆。", {"汤圆": ["用户的猫"]}),
        ("用户养了一只叫豆豆的狗。", {"豆豆": ["用户的狗"]}),
        ("用户的貓叫湯圓。", {"湯圓": ["用户的貓"]}),
        ("用户叫李雷。", {"用户": ["李雷"]}),
        ("User's friend Ana lives in Oslo.", {}),
        ("User's other sister Bea lives in Oslo.", {}),
        ("User's kids Emma and Noah love pizza.", {}),
        ("User's wife is Catholic.", {}),
        ("User's sister called Tom on Friday.", {}),
        ("User gave their sister Dune.", {}),
        ("用户的妈妈叫外卖。", {}),
        ("User's son's Xbox broke.", {}),
        ("User met Ana (Siemens).", {}),
        ("User's name is not Jo.", {}),
        ("User met friends and their dog Rex.", {}),
    ],
)
def test_an_alias_is_given_only_where_the_fact_is_sure_of_it(text, expected):
    assert aliases(text) == expected


def test_a_named_speakers_relatives_are_their_own():
    assert aliases("Rui's sister Ana lives in Oslo.", "Rui") == {"Ana": ["Rui's sister"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("User's sister Ana lives in Oslo.", {"User | has_sister | Ana", "Ana | lives_in | Oslo"}),
        ("User has a brother named Teo.", {"User | has_brother | Teo", "User | has_family | Teo"}),
        ("User's ex-wife Jane called.", {"User | has_ex_wife | Jane"}),
        ("User is married to Ilse.", {"User | has_spouse | Ilse"}),
        ("User has a dog and two cats.", {"User | has_pet | User's dog", "User | has_pet | User's cats"}),
        ("User loves their dog.", {"User | has_pet | User's dog", "User | likes | User's dog"}),
        ("User's favourite band is Radiohead.", {"User | likes | Radiohead"}),
        (
            "User's sons Teo and Max love pizza.",
            {"User | has_son | Teo", "User | has_son | Max", "Teo | likes | pizza", "Max | likes | pizza"},
        ),
        ("User's dog Rex died.", set()),
        ("User does not have a dog.", set()),
        ("User might adopt a dog named Rex.", set()),
        ("User's friend lives in Oslo.", set()),
        ("User's landlady lives in Oslo.", set()),
        ("User's sister's landlady lives in Oslo.", {"User | has_sister | User's sister"}),
        ("用户的姐姐的公司搬到了上海。", {"用户 | has_sister | 用户的姐姐"}),
        ("用户的姐姐住在上海。", {"用户 | has_sister | 用户的姐姐", "用户的姐姐 | lives_in | 上海"}),
    ],
)
def test_triples_name_the_role_and_whom_they_are_about(text, expected):
    assert triples(text) == expected


PIECES = (
    "User I my their 's has a two sister dogs named is Ana IBM of the Dr . , ( ) and married to likes goes by "
    '" “ ” \ufffd \x07 3.1 - 用户 我 的 猫 叫 姐姐 有 一只 喜欢 《 》 看 name'
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=12), st.sampled_from(["", " "]))
def test_any_run_of_words_gives_printable_names(pieces, gap):
    claim = read(gap.join(pieces))
    names = [name for entity in claim.entities for name in (entity.name, *entity.aliases)]
    assert all(name.strip() and name.isprintable() for name in names)

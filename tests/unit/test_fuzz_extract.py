from hypothesis import given
from hypothesis import strategies as st

from stratamem._language.claims import RuleClaim
from stratamem._language.extract import MAX_CLAIMS, extract, parse_statement
from stratamem._schemas.reader import Utterance
from tests.fuzzing import MARKS, MOMENTS, ODD, fuzz, soup, words_of

ENGLISH, CHINESE = words_of("_language/**/*.py", "_language/**/*.toml")
SMALL = """I my we me it that a the and but or not no to in at of for with from is was have had am than because so now
    anymore used instead called named Ana Porto sister 3 yesterday""".split()  # noqa: SIM905
SMALL_CHINESE = [*"我的了不是在和也都没有要把从到叫很吗，", "以前", "现在", "妈妈", "北京", "昨天", "3"]
OPENINGS = [
    *("", "I", "I'm", "I've", "My", "We", "I like", "I don't", "I no longer", "I used to", "I moved to", "I work at"),
    *("I prefer", "I switched from", "My sister", "Please always", "Never", "Let's", "Yes,", "No, not", "User", "Ana"),
]
CHINESE_OPENINGS = [
    "",
    "我",
    "我的",
    "我喜欢",
    "我不",
    "我对",
    "我住在",
    "我已经",
    "以后",
    "我妈妈",
    "用户",
    "我们决定",
]
SENTENCES = st.one_of(
    st.tuples(st.sampled_from(OPENINGS), soup(ENGLISH, ENGLISH, SMALL, SMALL, SMALL, MARKS, gaps=[" "])).map(" ".join),
    st.tuples(st.sampled_from(CHINESE_OPENINGS), soup(CHINESE, SMALL_CHINESE, gaps=[""], most=8)).map("".join),
    st.tuples(st.sampled_from(OPENINGS + CHINESE_OPENINGS), soup(SMALL, SMALL_CHINESE, MARKS, ODD)).map(" ".join),
)
TEXTS = st.builds(str.join, st.sampled_from([". ", ", ", "。", "\n"]), st.lists(SENTENCES, min_size=1, max_size=3))
QUESTIONS = st.tuples(
    st.sampled_from(["Do you", "Where do you", "What is your", "How many", "Are you", "你", "你喜欢"]), SENTENCES
).map(lambda parts: f"{parts[0]} {parts[1]}?")
SPEAKERS = st.sampled_from([None, None, "Ana", "小明", "I", "Ana Silva", "a/b", "\\1", "(", "İ", "'s"])


def survives_storage(claim):
    return RuleClaim.model_validate_json(claim.model_dump_json()) == claim


@fuzz
@given(TEXTS, st.none() | QUESTIONS | TEXTS, SPEAKERS, MOMENTS)
def test_any_turn_gives_storable_claims_that_quote_it(text, previous, speaker, at):
    claims = extract(Utterance(text, at, speaker, previous))
    assert len(claims) <= MAX_CLAIMS
    for claim in claims:
        assert claim.text.strip()
        assert claim.quote
        assert claim.quote in text
        assert survives_storage(claim)


@fuzz
@given(TEXTS, SPEAKERS, MOMENTS)
def test_any_note_is_kept_as_it_was_written(text, speaker, at):
    note = parse_statement(text, kind=None, speaker=speaker, at=at)
    assert note.text == text
    assert survives_storage(note)

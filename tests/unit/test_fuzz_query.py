from hypothesis import given
from hypothesis import strategies as st

from stratamem._recall.ranking.query import Query, read, text_to_embed
from stratamem._schemas.fields import storable
from stratamem._text.terms import MAX_TERM_CHARS
from tests.fuzzing import MARKS, MOMENTS, ODD, fuzz, soup, words_of

NAMES = ["Ana", "Ana Silva", "Will", "May", "İpek", "Straße", "小明", "a.b", "(x", "C++", "\\", "\u0301\u0301", "Ana's"]
TEXTS = soup(*words_of("_recall/ranking/cues.toml", "_text/date*.py"), NAMES, MARKS, ODD) | st.text(min_size=1).map(
    storable
)
SPEAKERS = st.frozensets(st.sampled_from(NAMES) | soup(MARKS, ODD, NAMES, most=3).filter(str.strip), max_size=4)


@fuzz
@given(TEXTS.filter(str.strip), st.sampled_from([1, 1, 1, 400]), SPEAKERS, MOMENTS)
def test_any_query_is_read_into_distinct_terms_known_speakers_and_real_periods(text, repeats, speakers, now):
    text *= repeats
    reading = read(Query(text, now), speakers)
    assert len(set(reading.terms)) == len(reading.terms)
    assert all(0 < len(term) <= MAX_TERM_CHARS for term in reading.terms)
    assert reading.speakers <= speakers
    assert all(period.first <= period.last for period in reading.periods)
    assert all(period in reading.periods for period in reading.past_periods)
    assert 0 < len(text_to_embed(text, speakers)) <= len(text)

from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from stratamem._text import dates_en, dates_zh
from stratamem._text.dates import asks_when, find_periods, has_time_word
from tests.fuzzing import MARKS, MOMENTS, ODD, fuzz, soup, words_of

NUMBERS = "0 1 2 12 13 24 29 30 31 32 99 999 0000 0001 1900 2024 9999 1st 31st 二 十 零 两 十三 三十一 二〇二四".split()  # noqa: SIM905
SOUP = soup(*words_of("_text/date*.py"), NUMBERS, MARKS, ODD)
# Whatever a rule's own pattern admits, its reader must be able to read.
ADMITTED = st.one_of([st.from_regex(rule.pattern) for rule in (*dates_en.RULES, *dates_zh.RULES)])


@fuzz
@given(st.lists(ADMITTED | SOUP, min_size=1, max_size=3).map(" ".join), MOMENTS)
def test_periods_are_ordered_and_lie_in_the_text(text, now):
    end = 0
    for period in find_periods(text, now):
        assert end <= period.start < period.end <= len(text)
        assert period.first <= period.last
        assert period.label
        end = period.end
    assert {asks_when(text), has_time_word(text)} <= {True, False}


@fuzz
@given(SOUP, st.dates(date(1900, 1, 1), date(2099, 12, 31)), SOUP, MOMENTS)
def test_a_full_date_on_its_own_line_is_read_whatever_surrounds_it(before, day, after, now):
    periods = find_periods(f"{before}.\nIt was {day} exactly.\n{after}", now)
    assert (day, day) in [(period.first, period.last) for period in periods]

from datetime import UTC, datetime

import pytest

from stratamem._text.date_labels import in_chinese, in_english
from stratamem._text.dates import find_periods

NOW = datetime(2025, 3, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("yesterday", "on 2025-03-11"),
        ("last month", "in 2025-02"),
        ("last week", "in the week of 2025-03-03"),
        ("last weekend", "on the weekend of 2025-03-08"),
        ("last summer", "in summer 2024"),
        ("the past 3 days", "between 2025-03-09 and 2025-03-12"),
    ],
)
def test_a_period_is_written_in_words_that_read_back_as_the_same_days(said, written):
    (period,) = find_periods(said, NOW)
    assert " ".join(in_english(period)).strip() == written
    for text in (written, in_chinese(period)):
        assert [found.label for found in find_periods(text, NOW.replace(year=2030))] == [period.label]

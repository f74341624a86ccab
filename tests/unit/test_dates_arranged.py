"""A past verb may speak of something that is still to come."""

from datetime import UTC, datetime

import pytest

from stratamem._text.dates import find_periods

TUESDAY = datetime(2026, 2, 10, tzinfo=UTC)
COMING = {
    "signed up for the manchester half on may 31!!": "2026-05-31",
    "booked the flight for June 3": "2026-06-03",
    "I registered for the Berlin marathon on 27 September": "2026-09-27",
    "just got two tickets for Hamlet on Oct 12": "2026-10-12",
    "we were invited to a wedding in August": "2026-08",
    "the launch was pushed to November 2": "2026-11-02",
    "made a dentist appointment for March 20th": "2026-03-20",
    "we set the date for July 4": "2026-07-04",
    "they moved the review to Friday": "2026-02-13",
    "我报名了5月31日的半马": "2026-05-31",
    "订好了10月3号的酒店": "2026-10-03",
    "买了6月3日去成都的机票": "2026-06-03",
    "婚礼改到了9月12日": "2026-09-12",
}
PAST = {
    "ran the manchester half on may 31": "2025-05-31",
    "I signed up on October 3": "2025-10-03",
    "signed up for the gym on January 5": "2026-01-05",
    "I booked the flight on January 20": "2026-01-20",
    "I signed up for the course back in September": "2025-09",
    "the race I signed up for was on May 31": "2025-05-31",
    "we moved to Leeds on June 3": "2025-06-03",
    "I paid the rent for October": "2025-10",
    "我5月31日跑了半马": "2025-05-31",
    "我10月3号报名了半马": "2025-10-03",
}


@pytest.mark.parametrize(("text", "label"), [*COMING.items(), *PAST.items()])
def test_a_date_is_the_coming_one_only_if_something_was_arranged_for_it(text, label):
    assert [period.label for period in find_periods(text, TUESDAY)] == [label]

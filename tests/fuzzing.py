"""What the fuzz tests share. `FUZZ_EXAMPLES=20000` makes a run longer, and different each time."""

import os
import re
from datetime import datetime, timedelta, timezone
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

import stratamem

_LONG = os.environ.get("FUZZ_EXAMPLES")
fuzz = settings(max_examples=int(_LONG or 150), derandomize=not _LONG, suppress_health_check=list(HealthCheck))

# Characters that change length or class when their case is folded, or that only some of Python's tests call digits.
ODD = [*"İıſKßẞŉﬁ²½①٣１Ⅷ〇\u0301\u200d\u00a0\u2028\x85\x1c\ufffd🙂", "9" * 30, "0", "00", "-1"]
MARKS = [*".,;:!?'\"’“”()[]{}<>/\\-—…*#@$%&+_`\n\t。，、！？：「」《》", "...", "'s", "n't", "```"]

_ZONES = st.integers(-1439, 1439).map(lambda minutes: timezone(timedelta(minutes=minutes)))
_FIRST, _LAST = datetime.fromisoformat("1000-01-01"), datetime.fromisoformat("9000-12-31T23:59:59")
MOMENTS = st.builds(
    lambda moment, zone: moment.replace(tzinfo=zone),
    st.sampled_from([datetime.fromisoformat("2024-02-29T23:30"), _FIRST, _LAST]) | st.datetimes(_FIRST, _LAST),
    _ZONES,
)


def words_of(*globs):
    """The English and the Chinese words in these files of the product: those that its rules react to."""
    root = Path(stratamem.__file__).parent
    source = "\n".join(path.read_text("utf-8") for glob in globs for path in sorted(root.glob(glob)))
    return tuple(sorted(set(re.findall(word, source))) for word in (r"[A-Za-z][a-z']*", r"[\u4e00-\u9fff]+"))


def soup(*vocabularies, gaps=(" ", " ", ""), most=12):
    """Each vocabulary is as likely as the next, whatever its size."""
    piece = st.sampled_from(vocabularies).flatmap(st.sampled_from)
    return st.builds(str.join, st.sampled_from(gaps), st.lists(piece, min_size=1, max_size=most))

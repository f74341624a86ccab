"""Bounds how many values a JSON text may hold. Parsed, the three bytes `{},` take 70, so its size alone does not."""

import re
from itertools import islice

MAX_JSON_VALUES = 2_000_000
# A string, which is skipped whole even if it never closes, or a mark that comes before a value.
_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|([,\[{])', re.DOTALL)


def has_too_many_values(json: bytes | bytearray) -> bool:
    if sum(map(json.count, b",[{")) <= MAX_JSON_VALUES:
        return False
    # Valid JSON has at most two strings, a name and a value, to each mark.
    tokens = islice(_TOKEN.finditer(json), 3 * MAX_JSON_VALUES + 3)
    marks = (token for token in tokens if token.lastindex)
    return next(islice(marks, MAX_JSON_VALUES, None), None) is not None

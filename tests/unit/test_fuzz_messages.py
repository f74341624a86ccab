from hypothesis import given
from hypothesis import strategies as st

from stratamem._schemas.errors import InvalidInputError
from stratamem._schemas.fields import parse, storable
from stratamem._schemas.messages import Message
from tests.fuzzing import MOMENTS, fuzz

KINDS = ["text", "input_text", "tool_use", "tool_result", "function_call", "function_call_output", "thinking", "image"]
KEYS = ["type", "text", "content", "refusal", "function", "custom", "name", "arguments", "input", "output"]
STRINGS = st.text(st.characters() | st.sampled_from("\x00\ud800`"), max_size=8)
# The Python API is handed more than JSON can hold.
LEAVES = STRINGS | st.none() | st.booleans() | st.integers() | st.floats() | st.binary(max_size=3) | st.dates()
LEAVES |= st.sampled_from(KINDS) | st.builds(pow, st.just(10), st.sampled_from([30, 400, 5000]))


def containers(inner):
    typed = st.fixed_dictionaries({"type": st.sampled_from(KINDS)}, optional=dict.fromkeys(KEYS[1:], inner))
    loose = st.dictionaries(st.sampled_from(KEYS) | LEAVES, inner, max_size=3)
    return typed | loose | st.lists(inner, max_size=3) | st.tuples(inner)


VALUES = st.recursive(LEAVES, containers, max_leaves=8)
ROLES = st.sampled_from(["user", "assistant", " Human ", "tool", "model"])
TIMES = MOMENTS.map(str) | st.from_regex(r"\A[-+]?\d{1,20}(-\d\d-\d\d(T\d\d:\d\d(Z|[-+]\d\d:\d\d)?)?|\.\d)?\Z")
EXTRAS = st.sampled_from(["role", "name", "id", "at", "tool_calls", "function_call", "refusal", "type", "output"])
MESSAGES = st.builds(
    lambda role, content, extras: {"role": role, "content": content, **extras},
    ROLES,
    STRINGS | VALUES,
    st.dictionaries(EXTRAS, VALUES, max_size=2) | st.fixed_dictionaries({"at": TIMES}),
)


@fuzz
@given(MESSAGES | VALUES)
def test_anything_is_refused_with_a_cause_or_read_into_a_message_that_survives_json(raw):
    try:
        message = parse(Message, raw)
    except InvalidInputError as error:
        assert str(error)
        assert storable(str(error)) == str(error)
    else:
        assert storable(message.content) == message.content
        assert Message.model_validate_json(message.model_dump_json()) == message


@fuzz
@given(st.lists(STRINGS, min_size=1), ROLES)
def test_text_parts_come_through_in_order(texts, role):
    message = parse(Message, {"role": role, "content": [{"type": "text", "text": text} for text in texts]})
    assert message.content == storable("\n".join(filter(None, texts)))

"""Redaction leaves ordinary numbers and names, and no secret gets through for it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import redaction
from benchmarks.redaction import ORDINARY, SECRETS, Values, as_stored, by_look_alone, caught_by_look
from stratamem._guard.secrets import redact, redact_broadly

VISA = "4111 1111 1111 1111"


@pytest.mark.parametrize(
    "exchange",
    [
        "My IBAN is DE57 5559 9844 5019 1969 03",
        f"mistyped, perhaps: AT00 {VISA}",
        f"{VISA} 5830 2911 7406 3398 8120 6645 1957 4402",
        "Our design token: color-primary-500.",
        "My PIN code is 560001 in Bangalore.",
        "What's your order number? => 4111111111111111",
        f"It shipped, and the waybill number is {VISA}",
        f"會員編號是{VISA}",
        "PARTITION_KEY=tenant#8841#2026-01",
        "token: ERC-1155",
        "We moved to Shimoga, and the pin code is 577201",
    ],
)
def test_what_only_looks_like_a_secret_is_stored_as_said(exchange):
    text = exchange.rpartition(" => ")[2]
    assert as_stored(exchange) == text
    assert "[redacted " in redact_broadly(text)


@pytest.mark.parametrize("setting", [setting for kind in ORDINARY.values() for setting in kind])
def test_an_ordinary_value_that_has_the_look_by_chance_stays(setting):
    values = Values(0)
    exchanges = (setting.format_map(values) for _ in range(5000))
    exchange = next((each for each in exchanges if "[redacted " in by_look_alone(each)), None)
    assert exchange, "this setting never has the look of a secret"
    assert as_stored(exchange) == exchange.rpartition(" => ")[2]


@pytest.mark.parametrize("kind", SECRETS)
def test_no_secret_that_has_the_look_is_spared(kind):
    cases = 8 * len(SECRETS[kind])
    caught = list(caught_by_look(SECRETS[kind], kind, cases, seed=1))
    assert len(caught) > 0.8 * cases
    assert [exchange for exchange, secret in caught if secret in as_stored(exchange)] == []


def test_a_long_list_of_cards_goes_whatever_its_last_line_says():
    assert redact(f"{VISA}\n" * 2000 + "Those are my order numbers.").count("[redacted card]") == 2000


PIECES = [VISA, VISA.replace(" ", ""), "5830 2911 7406 3398", "DE57 ", "order numbers: ", "sales ", "token: ", "12"]


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.sampled_from([*PIECES, "color-red-500", "x" * 230, *" \n,|-"]), max_size=14).map("".join))
def test_only_what_has_the_look_is_ever_redacted(text):
    assert redact(text) == text or redact_broadly(text) != text


def test_the_benchmark_counts_both_kinds_of_error(capsys):
    redaction.main(["--cases", "16"])
    rows = {line.split()[0]: line.split()[1:] for line in capsys.readouterr().out.splitlines() if line}
    assert rows["Names"] == ["16", "16", "0"]
    assert rows["pin"] == ["16", "16", "16"]

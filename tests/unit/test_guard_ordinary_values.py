"""Redaction leaves ordinary numbers and names, and no secret gets through for it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import redaction
from benchmarks.redaction import ORDINARY, SECRETS, Values, as_stored, by_look_alone, caught_by_look
from stratamem._guard.secrets import redact, redact_broadly

VISA = "4111 1111 1111 1111"
BARE = VISA.replace(" ", "")
ROW = "5830 2911 7406 3398"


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
        f"Wie lautet Ihre Bestellnummer? => {BARE}",
        f"Bitte nennen Sie mir die Nummer Ihrer Bestellung. => Sie lautet {BARE}",
        f"¿Cuál es su número de pedido? => {BARE}",
        f"Quel est le numéro de votre commande ? => {BARE}",
        f"Назовите, пожалуйста, номер заказа. => {BARE}",
        f"ご注文番号を教えてください。 => {BARE}",
        f"주문 번호가 어떻게 되세요? => {BARE}",
        f"Meine Sendungsnummer ist {BARE}",
        f"Il numero d'ordine è {BARE}",
        f"Order numbers: 4111000000000017, 4111000000000025, {BARE}",
        f"Sales: 5830 2911 7406 3398\n{VISA}\n8120 6645 1957 4402",
        "Readings: 4012 0010 3714 1112 0450 0981 1200 0033",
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


@pytest.mark.parametrize(
    "exchange",
    [
        f"Quarterly revenue: {ROW}\n{VISA}",
        f"Q1 Q2 Q3 Q4\n{ROW}\n{ROW}\nCustomer: {VISA}",
        f"Q1 Q2 Q3 Q4\n{ROW}\n{ROW}\n5105 1051 0510 5100",
        f"The monthly plan goes on 4111-1111-1111-1111\nNorth {ROW}\nSouth {ROW}\nEast {ROW}",
        f"{VISA} 812 {ROW} 95 77 640",
        f"{VISA} 0328 4821 {ROW}",
        f"{VISA} 1227 123 {ROW} {ROW}",
        f"Order numbers: 7001000000000017, 7001000000000342, {BARE}",
        f"name,tracking_number\nAna,9400111899223197\nBo,9400111899223555\nCy,{BARE}",
        f"name,tracking_number\nAna,9400111899223197\nOrder number 7001000000000017, {BARE}",
        f"{BARE} name,tracking_number\nAna,9400111899223197\nBo,7001000000000017",
        f"9400111899223197\n9400111899223555\n9400111899224010\n{BARE}",
        f"Thanks for the order number, how will you pay? => {BARE}",
        f"Danke für die Bestellnummer, wie möchten Sie zahlen? => {BARE}",
        f"Wie lauten Bestellnummer und Kreditkartennummer? => {BARE}",
        f"Wie lautet Ihre Bestellnummer? => Meine Karte: {BARE}",
        f"¿Su número de pedido y su tarjeta? => {BARE}",
    ],
)
def test_a_card_beside_ordinary_numbers_goes_and_they_stay(exchange):
    text = exchange.rpartition(" => ")[2]
    assert as_stored(exchange) == re.sub("4111(?:[ -]?1111){3}|5105 1051 0510 5100", "[redacted card]", text)


def test_a_long_list_of_cards_goes_whatever_its_last_line_says():
    assert redact(f"{VISA}\n" * 2000 + "Those are my order numbers.").count("[redacted card]") == 2000


PIECES = [VISA, BARE, ROW, "DE57 ", "order numbers: ", "sales ", "token: ", "12"]


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.sampled_from([*PIECES, "color-red-500", "x" * 230, *" \n,|-"]), max_size=14).map("".join))
def test_only_what_has_the_look_is_ever_redacted(text):
    assert redact(text) == text or redact_broadly(text) != text


def test_the_benchmark_counts_both_kinds_of_error(capsys):
    redaction.main(["--cases", "16"])
    rows = {line.split()[0]: line.split()[1:] for line in capsys.readouterr().out.splitlines() if line}
    assert rows["Names"] == ["16", "16", "0"]
    assert rows["pin"] == ["16", "16", "16"]

"""Scores redaction on generated texts: the ordinary values that it destroys, and the secrets that it lets through.

python -m benchmarks.redaction [--cases N] [--seed N] [--show]

The settings are model-written, and were used in tuning. The values in them are random.
"""

import argparse
import string
import uuid
from collections.abc import Callable, Iterator, Sequence
from random import Random

from stratamem._guard.secrets import as_a_password, redact_answer, redact_broadly

_IBANS = {
    "DE": "n18", "AT": "n16", "BE": "n12", "ES": "n20", "FR": "n23", "GB": "a4n14", "IE": "a4n14", "IT": "a1n22",
    "NL": "a4n10", "CH": "n17", "PL": "n24", "PT": "n21", "SE": "n20", "DK": "n14", "FI": "n14", "HU": "n24",
    "TR": "n22", "SA": "n20", "AE": "n19", "BR": "n23a1n1", "MT": "a4n23", "RO": "a4n16", "UA": "n25", "RU": "n29",
}  # fmt: skip

# Before "=>" stands the message that came before. Each {name} is a new random value, and {secret} must not be left.
ORDINARY = {
    "IBANs": [
        "My IBAN is {iban}", "Send it to {iban}.", "by card or to {iban}, due 12/27", "我的IBAN是{iban}，请汇款",
        "{iban} {iban}", "Where should the refund go? => {iban}", "iban: {lower_iban}",
    ],
    "Rows and tables of figures": [
        "{four} {four} {four}", "Card sales by month: {four} {four} {four}", "Monthly payments were {four} {four}",
        "Quarterly revenue: {four}", "每月销量：{four} {four} {four}", "North {four} {figure} {figure}",
        "812 {four} 95 {figure} 77 640", "Q1 Q2 Q3 Q4\n{four}\n{four}", "Sales 2025: {four} {figure}",
        "North {four}\nSouth {four}\nEast {four}\nWest {four}\nAbroad {four}",
        "| Order no. | Total |\n|---|---|\n| {n16} | 12 |\n| {n16} | 40 |", "name,tracking_number\nAna,{n16}\nBo,{n16}",
    ],
    "Numbers with a label": [
        "My account number is {n16}.", "The tracking number for my parcel is {four}", "Order numbers: {n16}, {n16}",
        "IMEI1: {n15}", "my phone's IMEI number's {n15}", "Phone: {n14}", "**Invoice number:** {n16}", "acct #{n16}",
        "I paid by card, and my confirmation code is {n16}", "{n16} is my order number.", "我的账号是{n16}",
        "发票号码为{n15}", "发票号：{n16}、{n16}", '{{"accountNumber": "{n16}"}}', "Policy no. {four}",
    ],
    "Bare answers": [
        "What's your order number? => {n16}", "Please send me the tracking number. => it's {four}, thanks",
        "Could you give me the IMEI? You find it in Settings. => {n15}", "请问您的订单号是多少？ => {n16}",
        "I'll refund your card. What is the invoice number? => {n16}", "And your account number? => Sure: {n16}",
        "To reset your password, what is your phone number? => {n14}", "Which order is it? => {n16}",
        "What is the PIN code of your delivery address? => {pin}", "Where do we ship it? => My PIN code is {pin}.",
    ],
    "Names": [
        "Our design token: {style}.", "The token is {style}", "colorToken = '{style}'", "设计令牌是{style}",
        "按钮的token是{style}", 'eos_token = "end-of-turn-128009"', "The tokenizer has an odd token: extra_id_{figure}",
        "CACHE_KEY=user:{figure}:profile", 'SORT_KEY = "ORDER#2025-03-14"', "IDEMPOTENCY_KEY={uuid}",
        "TLS_KEY=/etc/ssl/site{figure}.pem", "The secret is 24-hour-proofing.", "boarding_pass: LH{figure}",
        "My PIN code is {pin} in Bangalore.", "Deliver to 4 Lake Road, the pin is {pin}", "我在印度，PIN code是{pin}",
    ],
}  # fmt: skip
CARDS = [
    "{secret}", "Charge {secret}.", "{secret} 12/27 123", "{secret} 1227 123", "{secret} 12 27 1234",
    "{secret} {figure}",
    "{secret} 0328 4821", "{secret} 123 09 2028 90210", "{secret} {card}", "{card} {secret}", "{secret} 555 201 4477",
    "{iban} {secret}", "IBAN {iban}, or else {secret}", "{secret} {iban}", "Order number {n16}, {secret}",
    "Order {n16} {secret}", "Tracking number: {n16}\nInvoice: {n16}\n{secret}", "{secret} is for order number {n16}",
    "The card on my account is {secret}", "For my Visa, the account number is {secret}", "Charge my account {secret}",
    "Account number {secret}, exp 03/28", "account no: {secret} 03/28", "payment by phone: {secret}",
    "Customer: {secret}",
    "For the order number you have, use {secret}", "The monthly plan goes on {secret}", "The total is 40, try {secret}",
    "Here is my payment data: {secret}", "Here's my data: {secret}", "my card {secret} {figure} {figure}",
    "order,card\n{n16},{secret}\n{n16},{card}", "{n16},{n16},{secret}\n{n16},{n16},{card}", "{card}\n{secret}\n{card}",
    "订单号{n16}，卡号{secret}", "银行卡账号是{secret}", "用这个账号付款：{secret}", "信用卡：{secret} 有效期12/27",
    "What's your card number? => {secret}", "Which card did you use for that order number? => {secret}",
    "Thanks for the order number. How would you like to pay? => {secret}", "What's your order number? => card {secret}",
    "What's your order number? => {secret} 12/27 123", "Your order number and card, please? => {secret}",
    "What's your order number? => {n16}, and {secret}", "请提供您的银行卡号 => {secret}",
    "Let us block that card. What is the account number? => {secret}",
    "I found your order number. Please read me the long number on the front. => {secret}",
    "name,tracking_number\nAna,{n16}\nBo,{n16} {secret}", "Order numbers: {n16}, {n16}\n{secret}",
    "Order numbers: {n16}, {n16}; {secret}", "North {four}\nSouth {four}\nEast {four}\nWest {four}\n{secret}",
    "Quarterly revenue: {four}; here's my data: {secret}", "Quarterly revenue: {four}\n\n{secret}",
    "Charge my account {secret} {four} {four}", "My card is {secret} Sales 2025",
]  # fmt: skip
KEYS = [
    "token: {secret}", "My API token is {secret}", "SECRET_KEY={secret}", "The secret is {secret}",
    "我的令牌是{secret}",
    "For the design tool, my access token is {secret}", "PROJECT_TOKEN={secret}", "STRIPE_KEY={secret}",
    "Our design token: {style}. The auth token: {secret}", "CACHE_KEY=user:12:name\nAPP_KEY={secret}",
    "db_pass={secret}", "The theme's password is {secret}", "What's your password? => {secret}",
    "What is your account number and password? => {secret}",
]  # fmt: skip
RANDOM_KEYS = ["DESIGN_TOKEN={secret}", "PRIMARY_KEY={secret}", "The CSS tool's token is {secret}"]
PINS = [
    "My PIN code is {secret}", "my pin is {secret} in Monzo", "My card's PIN code is {secret} in Bangalore.",
    "I live in Pune and the door PIN is {secret}", "What's your PIN? => {secret}",
    "Your card goes to that address. What PIN do you want? => {secret}",
]  # fmt: skip


class Values(dict[str, str]):
    """Gives a new random value each time that a setting asks for one."""

    def __init__(self, seed: int) -> None:
        self._random = Random(seed)

    def __missing__(self, name: str) -> str:
        return self._digits(int(name[1:])) if name[1:].isdigit() else str(getattr(self, name)())

    def _digits(self, count: int) -> str:
        return str(self._random.randrange(10 ** (count - 1), 10**count))

    def figure(self) -> str:
        return self._digits(4)

    def four(self) -> str:
        return _grouped(self._digits(4) + "".join(self._digits(4) for _ in range(3)), " ")

    def pin(self) -> int:
        return self._random.randrange(110_001, 855_118)

    def uuid(self) -> uuid.UUID:
        return uuid.UUID(int=self._random.getrandbits(128), version=4)

    def style(self) -> str:
        parts = ("color", "spacing", "font"), ("primary", "brand", "muted"), ("100", "500", "950")
        return self._random.choice("-_").join(map(self._random.choice, parts))

    def bare_iban(self) -> str:
        country, shape = self._random.choice(list(_IBANS.items()))
        account = "".join(
            "".join(self._random.choices(string.digits if part[0] == "n" else string.ascii_uppercase, k=int(part[1:])))
            for part in shape.replace("a", " a").replace("n", " n").split()
        )
        return f"{country}{98 - int(''.join(str(int(each, 36)) for each in account + country + '00')) % 97:02}{account}"

    def iban(self) -> str:
        return _grouped(self.bare_iban(), " ")

    def lower_iban(self) -> str:
        return self.iban().lower()

    def card(self) -> str:
        prefix, length = self._random.choice([("4", 16), ("53", 16), ("37", 15), ("36", 14), ("6011", 16), ("62", 19)])
        body = prefix + self._digits(length - len(prefix) - 1)
        doubled = "".join(str(int(digit) * (2 - place % 2)) for place, digit in enumerate(reversed(body)))
        number, gap = body + str(-sum(map(int, doubled)) % 10), self._random.choice(["", " ", " ", "-"])
        return gap.join([number[:4], number[4:10], number[10:]]) if length < 16 else _grouped(number, gap)

    def random_key(self) -> str:
        alphabet = self._random.choice([string.ascii_letters + string.digits, "0123456789abcdef"])
        return "".join(self._random.choices(alphabet, k=self._random.randrange(16, 48)))

    def key(self) -> str:
        words = self._random.sample(["blue", "otter", "prod", "Summer", "lamp", "key"], 2)
        chosen = self._random.choice(["-", "_", ""]).join([*words, self._digits(self._random.randrange(2, 5))])
        return self._random.choice([self.random_key(), str(self.uuid()), chosen])


def _grouped(characters: str, gap: str) -> str:
    return gap.join(characters[start : start + 4] for start in range(0, len(characters), 4))


def as_stored(exchange: str) -> str:
    question, _, text = exchange.rpartition(" => ")
    return redact_answer(text, lambda: question)


def by_look_alone(exchange: str) -> str:
    """With nothing spared. A question counts only if it speaks of a password."""
    question, _, text = exchange.rpartition(" => ")
    broad = redact_broadly(text)
    return (broad == text and ("password" in question or "PIN" in question) and as_a_password(text)) or broad


def destroyed(settings: Sequence[str], cases: int, seed: int, store: Callable[[str], str]) -> list[str]:
    values = Values(seed)
    exchanges = (settings[index % len(settings)].format_map(values) for index in range(cases))
    return [each for each in exchanges if store(each) != each.rpartition(" => ")[2]]


def caught_by_look(settings: Sequence[str], kind: str, cases: int, seed: int) -> Iterator[tuple[str, str]]:
    """Each exchange with its secret, if the secret's look gives it away."""
    values = Values(seed)
    for index in range(cases):
        secret = values[kind]
        exchange = settings[index % len(settings)].replace("{secret}", secret).format_map(values)
        if secret not in by_look_alone(exchange):
            yield exchange, secret


SECRETS = {"card": CARDS, "key": KEYS, "random_key": RANDOM_KEYS, "pin": PINS}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.redaction", description="Score redaction.")
    parser.add_argument("--cases", type=int, default=20_000, help="texts of each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print some of the texts that came out wrong")
    arguments = parser.parse_args(argv)
    cases, seed, shown = arguments.cases, arguments.seed, 12 if arguments.show else 0
    print(f"{'Ordinary texts changed':28}{'texts':>10}{'by look':>10}{'as stored':>10}")
    for name, settings in ORDINARY.items():
        before, after = (destroyed(settings, cases, seed, store) for store in (by_look_alone, as_stored))
        print(f"{name:28}{cases:>10}{len(before):>10}{len(after):>10}", *map(repr, after[:shown]), sep="\n  ")
    print(f"\n{'Secrets caught':28}{'texts':>10}{'by look':>10}{'as stored':>10}")
    for kind, settings in SECRETS.items():
        caught = list(caught_by_look(settings, kind, cases, seed))
        lost = [exchange for exchange, secret in caught if secret in as_stored(exchange)]
        print(
            f"{kind:28}{cases:>10}{len(caught):>10}{len(caught) - len(lost):>10}", *map(repr, lost[:shown]), sep="\n  "
        )


if __name__ == "__main__":
    main()

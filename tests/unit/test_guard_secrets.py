"""Fake secrets are put together at run time, so that no scanner takes them for real."""

import base64
import json
import random
import string
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stratamem._guard.secrets import redact

KEY, PASSWORD, CARD = "[redacted key]", "[redacted password]", "[redacted card]"


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "7" + "".join(random.Random(length).choices(alphabet, k=length - 1))


def card(prefix, length):
    body = prefix + noise(length, string.digits)[: length - len(prefix) - 1]
    doubled = "".join(str(int(digit) * (2 - place % 2)) for place, digit in enumerate(reversed(body)))
    return body + str(-sum(map(int, doubled)) % 10)


def grouped(digits, gap):
    return gap.join(digits[start : start + 4] for start in range(0, len(digits), 4))


def encoded(value):
    return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")


def armour(edge, kind):
    return f"{'-' * 5}{edge} {kind} KEY{'-' * 5}"


VISA = card("4", 16)
PREFIXES = {"smk_": 43, "sk-": 48, "sk-proj-": 80, "sk-ant-api03-": 90, "sk_live_": 24, "ghp_": 36, "github_pat_": 82}
PREFIXES |= {"glpat-": 20, "AIza": 35, "xoxb-": 40, "hf_": 34, "npm_": 36, "gsk_": 52, "LTAI": 20}
KEYS = [
    *(prefix + noise(length) for prefix, length in PREFIXES.items()),
    "AKIA" + noise(16, string.ascii_uppercase),
    f"{encoded({'alg': 'HS256'})}.{encoded({'sub': 'ana'})}.{noise(43)}",
]


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key[:7])
@pytest.mark.parametrize("around", ["{}", "Use {}.", "请用{}登录", '["{}"]', "one\\n{}\\ntwo", "KEY={}\nDEBUG=1"])
def test_a_vendors_key_goes_wherever_it_stands(key, around):
    assert redact(around.format(key)) == around.format(KEY)


@pytest.mark.parametrize(
    "around",
    [
        "api_key={}",
        'client = Client(api_key="{}", retries=2)',
        "const accessToken = '{}';",
        '{{"client_secret": "{}", "id": 4}}',
        '{{\\"apiKey\\": \\"{}\\"}}',
        "service:\n  auth-token: {}\n  port: 80",
        "export AWS_SECRET_ACCESS_KEY={}",
        "MAPS_KEY={}",
        'token: str = "{}"',
        "app.config['SECRET_KEY'] = '{}'",
        "https://host.test/v1?api_key={}&page=2",
        "curl -H 'Authorization: Bearer {}' host.test",
        "Authorization: Basic {}",
        "X-Api-Key: {}",
        "My API key is {}.",
        "我的密钥是{}，别外传",
    ],
)
def test_a_key_of_no_known_format_goes_when_it_is_named(around):
    assert redact(around.format(noise(32))) == around.format(KEY)


@pytest.mark.parametrize("kind", ["PRIVATE", "RSA PRIVATE", "OPENSSH PRIVATE"])
@pytest.mark.parametrize("gap", ["\n", "\\n", " "])
def test_a_private_key_goes_whole_or_cut_short(kind, gap):
    opening = gap.join([armour("BEGIN", kind), noise(64), noise(63)])
    assert redact(f"Here: {opening}{gap}Zz=={gap}{armour('END', kind)} Thanks") == f"Here: {KEY} Thanks"
    assert redact(f"{opening}\nWhy is it refused?") == f"{KEY}\nWhy is it refused?"


@pytest.mark.parametrize(
    ("around", "password"),
    [
        ("my password is {}", "tulip" + "42"),
        ("My password is {}. I live in Porto.", "marzipan"),
        ("my wifi password is {} and the network is Attic", "marzipan"),
        ("The password for the staging box is {}, keep it safe", "Tr0ut&" + "fly"),
        ('my password is "{}"', "green lamp river"),
        ("I changed my password to {}", "otter" + "#pond"),
        ("my PIN is {}", "4071"),
        ("Password: {}", "marzipan"),
        ("**Password:** {}", "tulip" + "42"),
        ("DB_PASSWORD={}\nDB_PORT=5432", "marzipan"),
        ("connect(user='ana', password='{}')", "marzipan"),
        ('{{"password": "{}"}}', "a(b)" + "c.d"),
        ("Server=db;Pwd={};Port=1", "tulip" + "42"),
        ("postgresql://ana:{}@db.test:5432/app", "p@ss" + "w0rd"),
        ("redis://:{}@cache.test", "marzipan"),
        ("我的密码是{}，别告诉别人", "tulip" + "42"),
        ("密码：{}", "880214"),
        ("银行卡密码{}记一下", "８８０２１４"),
        ("我把密码改成了{}。", "marzipan"),
        ("密码是“{}”", "芝麻开门"),
    ],
)
def test_a_password_goes_and_its_sentence_stays(around, password):
    assert redact(around.format(password)) == around.format(PASSWORD)


@pytest.mark.parametrize(
    ("prefix", "length"), [("4", 16), ("55", 16), ("2221", 16), ("37", 15), ("36", 14), ("6011", 16), ("62", 19)]
)
def test_each_issuers_card_goes_unless_its_check_digit_is_wrong(prefix, length):
    number = card(prefix, length)
    assert redact(f"Charge {number}.") == f"Charge {CARD}."
    wrong = f"Charge {number[:-1]}{(int(number[-1]) + 1) % 10}."
    assert redact(wrong) == wrong


@pytest.mark.parametrize("gap", ["", " ", "-", "\u3000"])
@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("around", ["卡号是{0}谢谢", "{0} 12/27 123", "{0} {0}", "card_id={0}", "room 12 {0}"])
def test_a_card_goes_however_it_is_written(gap, wide, around):
    digits = "".join(chr(ord(digit) + 0xFEE0) for digit in VISA) if wide else VISA
    assert redact(around.format(grouped(digits, gap))) == around.format(CARD)


@pytest.mark.parametrize(
    "text",
    [
        "my password is too weak",
        "My password is weak.",
        "my password is expired",
        "The password is stored in a vault.",
        "My password is 12 characters long.",
        "The password is SHA-256 hashed.",
        "Add a password to 2FA-less accounts.",
        "I forgot my password again",
        "Password: required",
        "password = os.environ['DB_PASSWORD']",
        "password = request.form.password1",
        "login(user=user, password=password)",
        "password = new_password2",
        "password: string;",
        "password: ${DB_PASSWORD}",
        '{"password": "Password is required"}',
        "if password == other1:",
        "api_key = 'YOUR_API_KEY'",
        "api_key=settings.api_key_v2",
        "token = make_token(user1)",
        "max_tokens=100000000",
        "cache_key = 'user:12345:profile'",
        "primary_key=True",
        "Authorization: Bearer <token>",
        "the bearer responsibilities are listed",
        "sk-" + "x" * 40,
        "a risk-assessment-for-the-whole-programme-2025",
        "postgresql://user:password@localhost/app",
        "https://host.test:8080/@ana",
        f"It starts with {armour('BEGIN', 'PRIVATE')} and ends with {armour('END', 'PRIVATE')}.",
        f"{armour('BEGIN', 'PUBLIC')}\n{noise(64)}\n{armour('END', 'PUBLIC')}",
        "我的密码是不是太简单了",
        "密码是8位数字",
        "密码是base64编码的",
        "Call +49 30 1234 5678 90 or 138 0013 8000",
        f"Order number {VISA} is late",
        f"订单号：{VISA}",
        f'{{"orderId": {VISA}}}',
        f"at {card('17', 16)} and {card('20250312', 14)}",
        f"0.{VISA}",
        f"commit ab{VISA}cd",
        f"{VISA[:4]}{VISA[:4]}-{grouped(VISA[:12], '-')}-{VISA[12:]}00000000",
        str(uuid.UUID(int=2**126 + 5)),
        f"2019 2020 {grouped(VISA, ' ')}",
    ],
)
def test_what_is_no_secret_stays(text):
    assert redact(text) == text


PIECES = [
    *("my password is ", "password", "PASSWORD", "api_key", "token", "密码", "是", "Bearer ", "://", "ana:", "@db"),
    *("=", ": ", '"', "'", " ", "\n", "-", ".", "[", "]", "weak", "tulip42", "12", KEY, PASSWORD, CARD, "\ud800"),
    *(VISA, grouped(VISA, " "), KEYS[0], KEYS[-2], noise(32), armour("BEGIN", "PRIVATE"), armour("END", "PRIVATE")),
]


@settings(max_examples=5 * settings().max_examples)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join))
def test_redacting_again_changes_nothing(text):
    once = redact(text)
    assert redact(once) == once
    assert once == text or "[redacted " in once


@pytest.mark.parametrize(
    "unit", ["eyJ", "sk-", "1 ", "://a:", "password=", "token: '", "密码", "bearer ", armour("BEGIN", "PRIVATE") + " "]
)
def test_a_secret_is_found_after_a_million_characters_of_near_misses(unit):
    text = unit * (1_000_000 // len(unit))
    assert redact(f"{text}\n? {KEYS[0]}").endswith(f"\n? {KEY}")

import pytest

from stratamem._guard.secrets import redact
from stratamem._text import scan

LONGEST = "password" + " " * 40 + "=" + " " * 40 + '"' + "\\x" * 511 + '7"'
SAID = "my password for the old mail server is now hunter2Xq"


@pytest.mark.parametrize("secret", [LONGEST, SAID])
def test_a_secret_is_redacted_alike_wherever_a_window_ends(secret, monkeypatch):
    texts = [f"{'. ' * (before // 2)}{secret}{' .' * 4000} {secret}" for before in range(4300, 7100, 46)]
    in_windows = list(map(redact, texts))
    monkeypatch.setattr(scan, "_REACHES_A_WINDOW", 10**6)
    assert in_windows == list(map(redact, texts))
    assert all(text.count("[redacted password]") == 2 for text in in_windows)

"""The one rule for what counts as the same wording. Stored fingerprints depend on it, so it never changes."""

import re
import unicodedata

# Listed, not looked up by category, so that a newer Unicode database gives the same result.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff"
    "\ufff9-\ufffb\U000e0100-\U000e01ef]"
)
_UNSPACED = "[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]"
# Chinese and Japanese need no spaces, so one there comes from wrapping or typesetting.
_NEEDLESS_SPACE = re.compile(f" (?:(?={_UNSPACED})|(?<={_UNSPACED} ))")


def canonical(text: str) -> str:
    """Without invisible marks, composed, and with one space for each run of whitespace."""
    spaced = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())
    return _NEEDLESS_SPACE.sub("", spaced)

"""Tells the encoding of a file's bytes."""

from collections.abc import Sequence

import chardet

MARKED = ("utf-8-sig", "utf-16", "utf-32")
"""Those that a byte order mark states."""
UNICODE = ("utf-8", *MARKED, "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
# Enough for a guess. Within the sample, one damaged byte makes UTF-8 look like another encoding.
SAMPLE_BYTES = 2**13


def detect(sample: bytes, among: Sequence[str] | None = None) -> str:
    """A codec's name. Bytes that are no text get UTF-8, so that decoding them says where they go wrong."""
    found = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=SAMPLE_BYTES,
        include_encodings=among,
        no_match_encoding="utf-8",
        prefer_superset=True,
        compat_names=False,
    )
    return found["encoding"] or "utf-8"

"""What a word's clause, and its place in it, say about it."""


class Mark:
    """Bits. They are stored with claims, so they never change. An `IntFlag` would be many times slower."""

    NAME = 1
    MODIFIER = 1 << 1
    """It describes the next word: the "email" of "email password"."""
    MODIFIED = 1 << 2
    OVER = 1 << 3
    """It is what an ending ends."""
    DENIED = 1 << 4
    PURPOSE = 1 << 5
    """It comes after "for", "at" or the like."""
    PERSON = 1 << 6
    """It is a relative, acquaintance or pet."""
    SUBJECT = 1 << 7
    VERB = 1 << 8
    SIGNAL = 1 << 9
    """It tells of the change, and not of what changed."""
    # The rest hold for a whole clause.
    ENDING = 1 << 10
    SWITCH = 1 << 11
    NOW = 1 << 12
    BEGAN = 1 << 13
    UNREAL = 1 << 14
    BRIEF = 1 << 15
    BESIDE = 1 << 16
    LONG_AGO = 1 << 17
    QUESTION = 1 << 18
    PAST = 1 << 19
    OTHERS = 1 << 20
    """Its subject is a relative, acquaintance or pet."""
    MINE = 1 << 21
    """The speaker comes into it after the verb: "my doctor doubled my dose"."""
    CHANGED = 1 << 22
    """It is what was given another value: the "plan" of "changed my plan to"."""


Marked = tuple[str, int]
"""A word's key, with its marks."""

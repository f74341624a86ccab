"""Reads a plain transcript, whose messages start with `Name:`."""

from collections.abc import Iterable, Iterator

from stratamem._schemas.errors import InvalidInputError
from stratamem._schemas.fields import MAX_TEXT_CHARS
from stratamem_services.importers.entries import Entries, ImportedMessage, LeftOut, some, within
from stratamem_services.importers.formats import whatsapp
from stratamem_services.importers.formats.speakers import name_key, speaker
from stratamem_services.importers.formats.transcript_lines import Start, date_of, is_notice, is_ruled, on_day, start_of
from stratamem_services.importers.formats.transcript_speakers import cast_from, is_name
from stratamem_services.importers.io.text import TextFile

UNKNOWN = (
    "is in no format that can be imported: not JSON, not CSV with a header such as role,content, "
    "and not a transcript of `Name: text` lines"
)
_TITLE_LINES = 20
_LONGEST_BLOCK = 2000


def read(file: TextFile) -> Entries:
    choices = file.choices
    speakers = cast_from((start for _, _, start in _marked(file.lines(first_pass=True)) if start), choices)
    opened: tuple[str, dict[str, str], str | None] | None = None
    body: list[str] = []
    at: str | None = None
    title, size, after_gap, has_notices = 0, 0, True, False
    # A date is a heading only if a message starts below it. Until then, its lines may still be text.
    heading: list[str] = []
    date_below: str | None = None
    doubtful: dict[str, int] = {}

    def closed() -> Iterator[ImportedMessage | LeftOut]:
        if opened:
            text = "\n".join(body).strip()
            yield ImportedMessage(opened[0], {**opened[1], "content": text}, at=opened[2]) if text else LeftOut.HIDDEN

    for number, line, start in _marked(file.lines()):
        if start and speakers.starts(start):
            if start.at and on_day(start.at, None) and heading and not any(map(is_ruled, heading)):
                # This message has a date of its own, so a bare one above it was said.
                body += heading
            yield from closed()
            at, heading, date_below = date_below or at, [], None
            at = on_day(start.at, at) if start.at else at
            who = speaker(speakers.names.get(name_key(start.name), start.name), choices)
            opened, body, size = (within(file.name, f"line {number}"), who, at), [start.text], 0
        elif date := date_of(line, after_gap or opened is None):
            date_below = date
            heading.append(line)
        elif (speakers.timed or not speakers.names) and is_notice(line):
            has_notices = True
            yield LeftOut.NOTICE
        elif heading and not line:
            heading.append(line)
        elif opened:
            body += [*heading, line]
            heading = []
            if (size := size + len(line) + 1) > MAX_TEXT_CHARS:
                raise InvalidInputError(f"{opened[0]}: a message may have at most {MAX_TEXT_CHARS:,} characters")
            if start and start.text and _may_be_a_name(start) and not speakers.timed and not choices.speakers:
                doubtful.setdefault(start.name, number)
        elif (title := title + bool(line)) > _TITLE_LINES:
            raise InvalidInputError(UNKNOWN)
        after_gap = not line
    if opened is None and (title or not has_notices):
        raise InvalidInputError(UNKNOWN)
    if not any(map(is_ruled, heading)):
        body += heading
    yield from closed()
    yield from [LeftOut.TITLE] * title
    if title:
        file.warnings.append(f"left out what stands above the first speaker, as a title ({title} of the file's lines)")
    if doubtful:
        labels = some([f"{name} (line {line})" for name, line in doubtful.items()], 4)
        file.warnings.append(f"read as part of a message, not as a speaker: {labels}. --speaker NAME lists who speaks")


def _may_be_a_name(start: Start) -> bool:
    return is_name(start) or (start.name.islower() and len(start.name.split()) == 2 and start.spaced)


def _marked(lines: Iterable[str]) -> Iterator[tuple[int, str, Start | None]]:
    """Each line, with the message that it may start. None starts inside a block of code."""
    numbered = enumerate((line.rstrip() for line in lines), 1)
    block: list[tuple[int, str]] = []
    wrapped = begun = opened_in_line = False
    for number, line in numbered:
        is_fence = line.lstrip().startswith("```") and line.count("```") == 1
        if not block and line.count("```") == 1 and (opened_in_line or not is_fence):
            # As in "Ana: ```ls", whose closing fence must not open a block around the next messages.
            opened_in_line, is_fence = not opened_in_line, False
        elif opened_in_line and whatsapp.line_of(line):
            opened_in_line = False
        if is_fence and not begun:
            # The whole transcript was copied with a fence around it.
            wrapped = True
        elif block and line.endswith("```") and line.count("```") == 1:
            yield from ((at, text, None) for at, text in (*block, (number, line)))
            block = []
        elif block or is_fence:
            if is_fence or len(block) == _LONGEST_BLOCK:
                # A new block opens, so the one before was cut short.
                yield from ((at, text, start_of(text)) for at, text in block)
                block = []
            if block or is_fence:
                block.append((number, line))
            else:
                yield number, line, start_of(line)
        else:
            yield number, line, start_of(line)
        begun = begun or bool(line)
    # A fence that is never closed hides nothing.
    yield from ((at, text, start_of(text)) for at, text in block[wrapped:])

import pytest

from stratamem_services.importers.formats.whatsapp import is_ios_notice
from tests.support.import_samples import messages, read, said

IOS, ANDROID = "[14/03/25, 9:30:00\u202fPM] ", "14/03/2025, 21:30 - "


@pytest.mark.parametrize("stamp", [IOS, f"\u200e{IOS}", ANDROID])
@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("\u202a+44\xa07700\xa0900123\u202c", "+44 7700 900123"),
        ("\u202a+1 (555) 010\u20110123\u202c", "+1 (555) 010\u20110123"),
        ("\u2066+55 11 9 5550 0123\u2069", "+55 11 9 5550 0123"),
        ("07700900123", "07700900123"),
        ("~\u202fBo", "~ Bo"),
        ("\u200fנועה\u200f", "נועה"),
        *((name, name) for name in ("🌸", "Maria de la Cruz from work", 'Bo "Tent" Li', "Mum/Dad!", "bo, plumber")),
    ],
)
def test_any_contact_speaks(stamp, written, name):
    text = f"{stamp}{written}: I bring\r\nthe tent.\r\n{stamp}🐱: Great: thanks.\r\n{stamp}{written}: Bye\r\n"
    assert said(text) == [(name, "I bring\nthe tent."), ("🐱", "Great: thanks."), (name, "Bye")]


@pytest.mark.parametrize(
    "stamp",
    [
        *("3/14/25, 9:30\u202fPM - ", "14/3/25, 9:30\u202fp.\xa0m. - ", "[14.03.25, 21:30:00] ", "14-03-2025 21:30 - "),
        *("14/03/2025 à 21:30 - ", "14.3.2025 klo 21.30 - ", "[14/03/25 21.30.00] ", "14.03.25, 9:30 abends - "),
        *("2025/3/14 晚上9:30 - ", "2025. 3. 14. 오후 9:30 - ", "\u200f١٤\u200f/٣\u200f/٢٠٢٥، ٩:٣٠ م - "),
        "[21:30, 14/03/2025] ",
    ],
)
def test_a_time_is_read_as_each_phone_writes_it(stamp):
    (message,) = messages(f"{stamp}\u202a+44 7700 900123\u202c: Hi")
    assert (message.name, message.content, message.at.timestamp()) == ("+44 7700 900123", "Hi", 1741987800)


def test_notices_and_empty_messages_are_counted():
    lines = [
        "Messages are end-to-end encrypted.",
        'Ana changed the subject to "Trip: May"',
        "Ana: Hi",
        "Bo:",
        "Bo left",
    ]
    text = "".join(f"{ANDROID}{line}\n" for line in lines)
    assert said(text) == [("Ana", "Hi")]
    assert read(text).left_out == {"system notices": 3, "hidden, empty or from tools": 1}
    assert read(f"{ANDROID}Bo left").left_out == {"system notices": 1}


@pytest.mark.parametrize(
    "body",
    [
        "It is on\n\n20/03/2025",
        "It is on\n\n20/03/2025\n\nat noon",
        "```\nls\n```",
        "Run\n```ls\n-l```",
        "Fill in\nname, date, message",
    ],
)
def test_no_line_of_a_message_is_taken_for_something_else(body):
    assert said(f"{IOS}Ana: {body}\n{IOS}Bo: Ok\n{IOS}Ana: {body}\n") == [("Ana", body), ("Bo", "Ok"), ("Ana", body)]


def test_an_ios_notice_is_told_by_its_mark_and_its_wording():
    notices = [
        "Messages and calls are end-to-end encrypted.",
        "Ana Li added Bo",
        "Bo left",
        "This message was deleted.",
    ]
    assert all(is_ios_notice("Bo", f"\u200e{text}") and not is_ios_notice("Bo", text) for text in notices)
    assert not any(is_ios_notice("Bo", f"\u200e{text}") for text in ("Hello", "I left", "Turn left", "Ana added salt"))

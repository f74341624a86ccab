"""What English turns give, by kind. A row is `question >> turn | fact | fact`."""

from datetime import UTC, datetime

import pytest

from stratamem._language.extract import extract
from stratamem._schemas.reader import Utterance

AT = datetime(2025, 3, 12, tzinfo=UTC)


def facts(said, speaker=None):
    previous, _, text = said.replace("\\n", "\n").rpartition(" >> ")
    return [claim.text for claim in extract(Utterance(text, AT, speaker, previous or None))]


def each(table):
    rows = [line.strip().split(" | ") for line in table.strip().splitlines()]
    return pytest.mark.parametrize(("said", "expected"), [pytest.param(row[0], row[1:], id=row[0]) for row in rows])


@each("""
    we broke up | User and others broke up.
    Tom and I split up. | User and Tom split up.
    not vegan anymore | User is not vegan anymore.
    no longer at Initech | User is no longer at Initech.
    Back on coffee. | User is back on coffee.
    Just turned 35 | User just turned 35.
    Pawned my trombone | User pawned their trombone.
    The rehearsal got moved to Friday | The rehearsal got moved to 2025-03-14.
    Rex passed away last night | Rex passed away on 2025-03-11.
    Rent went up to 1400 | User's rent went up to 1400.
    Sarah is my manager now | Sarah is User's manager now.
    New address: 4 Mill Lane | User's new address is 4 Mill Lane.
    Two years sober | User is two years sober.
    No more cider for me | User is done with cider.
    They transferred me to the Leeds depot. | User was transferred to the Leeds depot.
    We left Dr. Abara for a closer clinic. | User left Dr. Abara for a closer clinic.
    Your lesson is on Tuesday. >> actually it's Thursday, not Tuesday | User's lesson is on 2025-03-13.
    So you live in Porto. >> Sorry, I meant Braga, not Porto | User lives in Braga.
    Porto is lovely. >> Braga, not Porto
    I've stopped
""")
def test_news_of_a_change_gives_a_fact_however_short(said, expected):
    assert facts(said) == expected


@each("""
    You can use emoji again | User wants the assistant to use emoji again.
    No more tables please | User wants the assistant not to use tables.
    Don't call me Bob anymore | User does not want to be called Bob.
    Answer in German instead | User wants the assistant to answer in German instead.
    Show distances in miles. | User wants the assistant to show distances in miles.
    Be brief when you explain things. | User wants the assistant to be brief when it explains things.
    Show users in the database
    Tell me a joke when you can
""")
def test_an_order_stands_if_it_covers_a_kind_of_occasion_or_takes_one_back(said, expected):
    assert facts(said) == expected


@each("""
    The plumber's visit is on Friday. | The plumber's visit is on 2025-03-14.
    Mum lives in a bungalow. | User's mum lives in a bungalow.
    Ines plays the oboe. | Ines plays the oboe.
    We host on Hetzner. | User hosts on Hetzner.
    Saving up for a canoe | User is saving up for a canoe.
    I can ski. | User can ski.
    I see a therapist. | User sees a therapist.
    Paris is the capital of France.
    Napoleon died in 1821.
    Sally has 3 brothers. How many sisters does she have?
    List all the steps required.
    Gonna be a long night
""")
def test_a_short_message_tells_of_ones_own_world_without_saying_i(said, expected):
    assert facts(said) == expected


@each("""
    Do you still paint? >> It helps me relax. | Painting helps User relax.
    Do you still play the cello? >> No, I gave it up last year. | User gave up the cello in 2024.
    How is your sister doing? >> She just moved to Leeds. | User's sister just moved to Leeds.
    My aunt is a vet. She lives in Oslo. | User's aunt is a vet. | User's aunt lives in Oslo.
    I worked at Acme. I don't work there anymore | User worked at Acme. | User does not work at Acme anymore.
    I lost my job. It scares me daily. | User lost their job. | Losing their job scares User daily.
    I carved a spoon. I sold it today. | User carved a spoon. | User sold the spoon on 2025-03-12.
    I painted this vase in art class. | User painted a vase in art class.
    I'm reading the book you recommended. | User is reading the book the assistant recommended.
    It was fun meeting the film crew. | User enjoyed meeting the film crew.
    It is hard for me to sleep on planes. | It is hard for User to sleep on planes.
""")
def test_a_pronoun_gives_way_to_what_it_stands_for(said, expected):
    assert facts(said) == expected


@each("""
    I bought a laptop and a phone. I returned it today. | User bought a laptop and a phone.
    I met Tom and Bill. He is my dentist. | User met Tom and Bill.
    I'm going to keep pushing for them.
    I keep bees. I really enjoy these sessions. | User keeps bees.
    On another note, I teach maths. | User teaches maths.
    I ran a marathon - it was so satisfying | User ran a marathon.
    I'm looking for some advice on tents.
""")
def test_what_makes_no_sense_alone_is_trimmed_or_dropped(said, expected):
    assert facts(said) == expected


@each("""
    Rowing helps me unwind and sleep well. | Rowing helps User unwind and sleep well.
    I found solace in knowing that I had tried. | User found solace in knowing that they had tried.
    I want to rest well and avoid burnout. | User wants to rest well and avoid burnout.
    I find that long walks and cat naps help me. | User finds that long walks and cat naps help them.
    Did you climb the tower? >> Yes | User climbed the tower.
    I distrust banks in today's economy. | User distrusts banks in today's economy.
    I only watch films and shows that are silent. | User only watches films and shows that are silent.
    It has been ages since I went rowing.
    I like small, locally owned shops. | User likes small, locally owned shops.
    I avoid inns that are old and do not have lifts. | User avoids inns that are old and do not have lifts.
    The chore, which looked simple, soon became a saga.
    I set up a book stall. | User set up a book stall.
    I retook the driving test. | User retook the driving test.
    Sadly, my cousins and I lost the final. | User and their cousins lost the final.
""")
def test_a_statement_stays_whole_and_grammatical(said, expected):
    assert facts(said) == expected


@each("""
    Where did you buy that hat? >> Oh! A flea market. | Ana said, when asked where they bought the hat: a flea market.
    Why did you pick the red one? >> Glad you asked!
    Who runs the bakery? >> Two brothers do. | Ana said, when asked who runs the bakery: two brothers do.
    How was it? >> Long and rainy.
    Hi! >> Thanks, Bo! I tried the stew you suggested. | Ana tried the stew Bo suggested.
    I adopted a cat. [image: a photo of my own cat] | Ana adopted a cat.
""")
def test_between_people_an_answer_is_kept_with_its_question(said, expected):
    assert facts(said, "Ana") == expected


@each("""
    Write a cover letter. I'm a nurse. | User is a nurse.
    Write my LinkedIn bio. I work at Acme. | User works at Acme.
    Write a letter from a soldier. I live in a trench.
    You be the dragon and I'll be the knight. I live in a castle.
    *draws sword* I am the king of Mercia.
    In this paper, we propose a method. We trained a model on cats.
    By Jo Marsh\\nI grew up in Leith.
    I have five apples and I eat two. How many do I have left?
""")
def test_a_text_in_ones_own_name_counts_and_a_played_or_pasted_one_does_not(said, expected):
    assert facts(said) == expected

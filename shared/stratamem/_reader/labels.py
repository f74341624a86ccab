# ruff: noqa: SIM905
"""What the model's outputs mean, in their order. `training/data/README.md` defines each label."""

CLASSES = "who work fact pref rule limit decision event task finding".split()
TOPICS = """personal family friends pets home garden food health wellbeing fitness sports outdoors travel transport
money shopping clothes study languages science career business meetings marketing legal writing books film music
games art community beliefs routine devices billing orders account code infra data security testing releases design
replies""".split()
FLAGS = "we other maybe days weeks months join refers answer".split()
TYPES = """person role animal place organization event work technology food activity genre language occupation diet
condition substance project topic thing""".split()
ROLES = """has_mother has_father has_sister has_brother has_wife has_husband has_partner has_son has_daughter has_child
has_grandmother has_grandfather has_aunt has_uncle has_cousin has_friend has_manager has_colleague has_family""".split()
PREDICATES = (
    """lives_in from works_at works_in works_as works_on studies named likes dislikes eats avoids allergic_to
follows_diet has_condition has uses drives speaks has_pet""".split()
    + ROLES
)
VERDICTS = "apart ends same more less".split()
KEY_WIDTH = 96

# The extractor gives these for each token. A fact's or an entity's are the mean of its tokens'.
INSIDE, FIRST, LAST, ANCHOR, ENTITY_START = range(5)
CLASS = slice(5, 5 + len(CLASSES))
FLAG = slice(CLASS.stop, CLASS.stop + len(FLAGS))
TYPE = slice(FLAG.stop, FLAG.stop + 1 + len(TYPES))
"""The first is for a token that is in no entity."""
PREDICATE = slice(TYPE.stop, TYPE.stop + 1 + len(PREDICATES))
"""The first is for an entity with no predicate."""

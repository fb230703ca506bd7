"""The classes of words in the lexicon. Saved models depend on their numbers: only append."""

# fmt: off
NAMES = (
    "plain", "innocent",
    # Hostile in themselves.
    "insult", "vulgar_insult", "slur", "sexist_slur", "curse",
    # Coarse.
    "swear_or_insult", "swear_intensifier", "swear", "swear_praise", "sexual",
    # Hostile when aimed at someone.
    "belittling", "dismissal", "threat", "violence", "death", "vermin", "disgust", "hatred",
    "menace", "inferior", "exclusion", "anger",
    # Who or what is spoken of.
    "identity", "identities", "woman", "women", "migrants",
    "person", "people", "role", "friend", "kin", "thing",
    # Tone.
    "mild_swear", "negative", "objection", "praise", "affection", "laugh",
    # Grammar.
    "you", "you_are", "you_verb", "me", "i_am", "they", "is", "are", "this", "all", "negation",
    "report", "should", "wish", "but", "article",
)
# fmt: on

PLAIN = NAMES.index("plain")
INNOCENT = NAMES.index("innocent")
YOU = NAMES.index("you")
YOU_ARE = NAMES.index("you_are")
NEGATION = NAMES.index("negation")
REPORT = NAMES.index("report")
BUT = NAMES.index("but")
ARTICLE = NAMES.index("article")

# Each group is a run of classes, from its first up to its end.
RUDE_FIRST = NAMES.index("insult")
RUDE_END = NAMES.index("belittling")
HOSTILE_END = NAMES.index("identity")
IDENTITY_END = NAMES.index("person")

"""The findings that the text checker gives."""

from audit.findings import Code

UNVERIFIED = Code("text_unverified", "warning", "Part of the text was not understood, or could not be compared.")

# The whole text
EMPTY = Code("empty_text", "error", "The query has no text.")
TOO_LARGE = Code("query_too_large", "error", "A query is past a limit: 10,000 characters, 100 programs or 300 values.")
LEFTOVER_CHINESE = Code("leftover_chinese", "error", "An English query has Chinese in its text or in a program.")
WRONG_LANGUAGE = Code("wrong_language", "error", "The text is not in the language of the query's cities.")
UNRELATED = Code("unrelated_text", "error", "The text names neither city and states none of the requirements.")
TRUNCATED = Code("truncated", "error", "The text stops early.")

# The trip
MISSING = Code("metadata_missing", "error", "The text does not give a city, the number of days or the party size.")
CITY = Code("city_mismatch", "error", "The text names another city, or has the two cities the wrong way round.")
DAYS = Code("days_mismatch", "error", "The text gives another number of days than the record.")
PEOPLE = Code("people_mismatch", "error", "The text gives another party size than the record.")

# The requirements
DROPPED = Code("dropped_requirement", "error", "The text leaves out a program's requirement, or a part of it.")
ADDED = Code("added_requirement", "error", "The text asks for something that no program checks.")
CHANGED = Code("changed_requirement", "error", "The text asks for something else in place of a program's requirement.")
NUMBER = Code("number_mismatch", "error", "A number or its unit differs between the text and its program.")
TIME = Code("time_mismatch", "error", "A time of day differs between the text and its program.")
DAY = Code("day_mismatch", "error", "The text puts a requirement on another day than its program.")
VALUE = Code(
    "value_mismatch", "error", "A label, meal, room type or means of travel differs between the text and its program."
)
WRONG_OWNER = Code(
    "wrong_owner", "error", "The text gives a number, time or place to something else than its program does."
)
NEGATION = Code("negation_flipped", "error", "The text bans what its program asks for, or asks for what it bans.")
BOUND = Code("bound_flipped", "error", "The text bounds a number or a time in another direction than its program.")
ORDER = Code("order_flipped", "error", "The text puts two places in another order than its program, or in none.")
OR_MADE_AND = Code("or_made_and", "error", "The text demands everything where its program takes any one.")
AND_MADE_OR = Code("and_made_or", "error", "The text offers a choice where its programs demand everything.")
NARROWED = Code("narrowed_requirement", "error", "The text allows only what its program merely asks for.")
WEAKENED = Code(
    "weakened_requirement", "error", "The text allows more than its program, as with 'such as' or 'if possible'."
)
NAME_MISMATCH = Code("name_mismatch", "error", "The text words a name or a label differently from its program.")
NAME_SPACING = Code("name_spacing", "error", "The text changes a name's spaces or case, so an exact lookup fails.")
NAME_SPLIT = Code("name_split", "error", "The text lists one place as two.")

# The source
DIFFERS = Code(
    "differs_from_source", "error", "A figure, time, label, negation or much of the text differs from the source's."
)
WINDOW = Code(
    "source_window_mismatch",
    "warning",
    "The text asks for a stop within two times; the program demands the whole interval.",
    "source",
)
ROUNDED = Code("source_rounded_limit", "warning", "The text rounds a limit that its program keeps in full.", "source")
FLOAT_NOISE = Code("source_float_noise", "warning", "A number has stray digits, as 4.8100000000000005.", "source")

# Wording that is right but easy to misread
SOFTENED = Code("style_softened", "warning", 'A hard requirement is worded as a preference ("prefer").')
WE_FOR_ONE = Code("style_we_one_person", "warning", 'One traveller is "we".')
WRONG_PERSON = Code("style_wrong_person", "warning", 'A requirement is put as "you" in a first-person request.')
NEGATION_SCOPE = Code(
    "style_negation_scope", "warning", '"Not A and B" can mean "not both", but the program bans each.'
)
LABEL_AS_PLACE = Code("style_label_as_place", "warning", 'A category reads as one place ("the Art Museum").')
LABEL_PARAPHRASED = Code(
    "style_label_paraphrased", "warning", "A label is reworded, so it cannot be looked up as written."
)

"""Finding the names in a text before it is cut into words, since a name may hold digits, a city or a "not"."""

from collections.abc import Iterable, Iterator, Mapping

from audit.text.names import find_names, occurrences, squeeze
from audit.text.reader.gazetteer import Gazetteer
from audit.text.reader.lexicon import ATOM, Phrase
from audit.text.reader.tokens import SENTENCE_ENDS, Span, Token, overlap, plain, scan, span_of, token_at
from catalogs.short_names import short_names
from tripforge.cities import Lang

_LONGEST_PHRASE = 6  # characters that a phrase may run on past a name
_NAMED_AFTER_CITY = ("museums", "art", "campuses")
_NAME = frozenset(["name"])


def blanked(text: str, spans: Iterable[Span]) -> str:
    for start, end in spans:
        text = text[:start] + "\0" * (end - start) + text[end:]
    return text


def find_values(
    text: str, lang: Lang, lexicon: Phrase, gazetteer: Gazetteer | None, spellings: Mapping[str, str]
) -> list[Token]:
    """Tokens for the gazetteer's places and for `spellings`, which gives the tag of each further name.

    Those are also looked for loosely, so that a misspelt one is still found.
    """
    found = list(_places(text, lexicon, gazetteer, spellings)) if gazetteer else []
    lowered = plain(text)
    for spelling in sorted(spellings, key=len, reverse=True):
        for span in occurrences(lowered, plain(spelling)):
            rivals = [token for token in found if overlap(span, token.span)]
            if all(token.end - token.start < len(spelling) for token in rivals):
                found = _with(found, Token(frozenset([spellings[spelling]]), *span, spelling))
    present = {name for token in found for name in names_of(token)}
    missing = [spelling for spelling, tag in spellings.items() if tag == "name" and spelling not in present]
    if not missing:
        return found
    rest = blanked(text, [token.span for token in found if token.value in spellings])
    return _with_inexact(found, lang, rest, missing, lexicon, gazetteer)


def _with_inexact(
    found: list[Token], lang: Lang, rest: str, missing: list[str], lexicon: Phrase, gazetteer: Gazetteer | None
) -> list[Token]:
    """`rest` is the text without the names that were asked for and found."""
    for token in _loosely(rest, lang, missing, lexicon):
        if not any(_is_another_place(other, token) for other in found):
            found = _with(found, token)
    missing = [name for name in missing if all(token.value != name for token in found)]
    for token in _beginnings(blanked(rest, [token.span for token in found]), missing, lexicon, gazetteer):
        found = _with(found, token)
    return found


def _beginnings(text: str, names: list[str], lexicon: Phrase, gazetteer: Gazetteer | None) -> Iterator[Token]:
    """The first words of a name, as "Niushou Mountain". They are its `short` name if no other place starts so."""
    lowered = plain(text)
    for name in names:
        ends = [word.end() for word in ATOM.finditer(plain(name))]
        for end in reversed(ends[1 if name.isascii() else 2 :]):
            span = next(occurrences(lowered, plain(name)[:end]), None)
            if span and not _is_ordinary(text, span, lexicon):
                is_unique = gazetteer is not None and gazetteer.starting_with(plain(name)[:end]) == {name}
                yield Token(_NAME | {"short" if is_unique else "shortened"}, *span, name)
                break


def names_of(token: Token) -> list[str]:
    """The places that a name can mean."""
    return str(token.value).split("\n")


def _with(found: list[Token], token: Token) -> list[Token]:
    return [*(other for other in found if not overlap(other.span, token.span)), token]


def _is_another_place(place: Token, guess: Token) -> bool:
    """A place's full name is no misspelling of another's."""
    return place.tags == _NAME and place.start <= guess.start and guess.end <= place.end


def _places(text: str, lexicon: Phrase, gazetteer: Gazetteer, spellings: Mapping[str, str]) -> Iterator[Token]:
    for span, names in gazetteer.find(text):
        written = text[slice(*span)]
        if _is_ordinary(text, span, lexicon) and not any(name in spellings for name in names):
            continue
        if len(names) == 1:
            yield Token(_tags(written, names[0], "short"), *span, names[0])
        else:
            yield Token(frozenset(["ambiguous"]), *span, "\n".join(names))


def _tags(written: str, name: str, if_shorter: str) -> frozenset[str]:
    return _NAME if squeeze(written) == squeeze(name) else _NAME | {if_shorter}


def _loosely(text: str, lang: Lang, names: list[str], lexicon: Phrase) -> list[Token]:
    """Names that are misspelt or cut short. Only the catalog's `short` names are known to mean no other place."""
    near = find_names(text, names).items()
    found = [Token(_NAME, *span, name) for span, name in near if not _is_ordinary(text, span, lexicon)]
    for span, (name, *others) in Gazetteer(dict.fromkeys(names, "attraction"), "", lang).find(text):
        written = plain(text[slice(*span)])
        is_in_longer = any(overlap(span, token.span) and token.end - token.start > len(written) + 2 for token in found)
        if not (others or is_in_longer or _is_ordinary(text, span, lexicon)):
            is_listed = written in (plain(form).removeprefix("the ") for form in short_names(lang).get(name, ()))
            found = [token for token in found if token.value != name or token.has("short", "shortened")]
            found = _with(found, Token(_tags(written, name, "short" if is_listed else "shortened"), *span, name))
    return found


def _is_ordinary(text: str, span: Span, lexicon: Phrase) -> bool:
    """Whether a name's letters are only everyday words here: a restaurant may be called 火锅, 成都小吃 or "Home"."""
    start, end = span
    words = [token for token in scan(text[start : end + _LONGEST_PHRASE], lexicon, []) if token.start < end - start]
    if any(token.has("unknown") for token in words):
        return False
    if len(words) <= 1 or text[start:end].isascii():
        return len(words) <= 1 or text[start:end].islower()
    is_one_of_a_kind = words[0].has("city") and words[-1].convention in _NAMED_AFTER_CITY  # 苏州博物馆
    return not is_one_of_a_kind and all(
        token.has("city", "label", "dining", "lodging", "vague", "mode") for token in words
    )


def join_unknown_names(text: str, tokens: list[Token]) -> list[Token]:
    """Makes one token of a name that nothing knows, so that the "Park" of "Zhongshan Park" is no label."""
    if not any("unknown" in token.tags for token in tokens):
        return tokens
    joined: list[Token] = []
    position = 0
    while position < len(tokens):
        end = _end_of_name(text, tokens, position)
        run = tokens[position:end]
        if len(run) > 1 and any(token.has("unknown") for token in run):
            joined.append(Token(frozenset(["unknown", "stranger"]), *span_of(run)))
        else:
            joined += run
        position = end
    return joined


def _end_of_name(text: str, tokens: list[Token], start: int) -> int:
    first, end = tokens[start], start + 1
    if not text[first.start : first.end].isascii():
        following = token_at(tokens, end)
        is_joined = "unknown" in first.tags and following.has("label") and following.start == first.end
        return end + is_joined
    if not _is_capitalised(text, first):
        return end
    opens_sentence = start == 0 or tokens[start - 1].has(*SENTENCE_ENDS, "colon")
    if opens_sentence and not first.has("label", "city"):
        return end
    while _is_capitalised(text, token_at(tokens, end)) and text[tokens[end - 1].end : tokens[end].start] == " ":
        end += 1
    return end


def _is_capitalised(text: str, token: Token) -> bool:
    return (
        bool(token.tags)
        and text[token.start : token.end][:1].isupper()
        and not token.has("name", "known", "i", "we", "unit", "month")
    )

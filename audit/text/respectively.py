"""Reading "the meal and hotel budgets are 1500 and 2400, respectively"."""

from audit.text.tokens import Token

_OWNERS = frozenset(["dining", "lodging", "sights", "local", "intercity", "extras", "total"])
_JOINTS = frozenset(["and", "comma"])
_SENTENCE_ENDS = frozenset(["stop", "line", "item", "semicolon"])
_FILLER = frozenset(["filler"])


def _hand_over(sentence: list[Token]) -> None:
    sums = [token for token in sentence if "number" in token.tags and token.unit in (None, "money")]
    sums = [token for token in sums if "weak" not in token.tags]
    if len(sums) < 2:
        return
    lead = sentence[: sentence.index(sums[0])]
    phrases: list[list[Token]] = [[]]
    for token in lead:
        phrases[-1].append(token)
        if token.tags & _JOINTS:
            phrases.append([])
    phrases = phrases[-len(sums) :]
    owners = [_OWNERS.intersection(tag for token in phrase for tag in token.tags) for phrase in phrases]
    if len(owners) == len(sums) and all(owners):
        for phrase, owner, figure in zip(phrases, owners, sums, strict=True):
            figure.tags |= owner | {"budget"}
            for token in phrase:
                if token.tags & (_OWNERS | _JOINTS | {"transport"}):
                    token.tags = _FILLER


def pair_respectively(tokens: list[Token]) -> None:
    """In each sentence that says "respectively", move the tags of each owner to its own sum."""
    sentence: list[Token] = []
    for token in tokens:
        sentence.append(token)
        if token.tags & _SENTENCE_ENDS or token is tokens[-1]:
            if any("respectively" in word.tags for word in sentence):
                _hand_over(sentence)
            sentence = []

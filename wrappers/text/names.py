"""What the word lists say of a name."""

from collections.abc import Sequence

from wrappers.text.lexicon import word_lists

NAMES, KINDS = word_lists("names"), word_lists("kinds")
PLACES = KINDS["country"] | KINDS["state"] | KINDS["city"] | KINDS["continent"]


def listed_kind(words: Sequence[str]) -> str:
    """What a name of these words in lower case is: a place, an organisation, a people, a person, or ""."""
    if " ".join(words) in PLACES:
        return "place"
    if not KINDS["organisation"].isdisjoint([*words, *(word.removesuffix("s") for word in words)]):
        return "organisation"
    if words[-1].removesuffix("s") in KINDS["nationality"]:
        return "people"
    if not NAMES["given"].isdisjoint(words[:-1]):
        return "person"
    return "" if KINDS["place"].isdisjoint((words[0], words[-1])) else "place"

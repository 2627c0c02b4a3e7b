"""English stems, which the forms of a word share."""

import threading
import unicodedata
from functools import lru_cache

from Stemmer import Stemmer

from wrappers.text.lexicon import word_lists

FUNCTION_WORDS = word_lists("grammar")["function"]
BASE_FORMS = {
    form: forms.split("/")[0] for forms in word_lists("grammar")["irregular"] for form in forms.split("/")
}
_stemmer, _stemming = Stemmer("english", 0), threading.Lock()


@lru_cache(maxsize=100_000)
def stem(lowered: str) -> str:
    bare = unicodedata.normalize("NFKD", lowered).encode("ascii", "ignore").decode()
    bare = (bare if len(bare) == len(lowered) else lowered.encode(errors="replace").decode()).replace(".", "")
    with _stemming:
        return str(_stemmer.stemWord(BASE_FORMS.get(bare, bare)))


def looks_like_verb(lowered: str) -> bool:
    """Whether a word is a verb or an adverb by its looks, and so no part of a noun phrase."""
    return (
        (len(lowered) > 4 and lowered.endswith(("ed", "ly")) and not lowered.endswith(("eed", "mily")))
        or BASE_FORMS.get(lowered, lowered) not in (lowered, "child", "man", "woman")
        or stem(lowered) in _VERBS
    )


_VERBS = frozenset(map(stem, word_lists("grammar")["verb"]))

"""Entity tagging: which pieces of running text could be values.

A tagger is any function from a text to its entities, each a start, an end and a label.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import takewhile
from typing import TypeAlias

from wrappers.errors import WrapperError
from wrappers.relations.corpus import Corpus
from wrappers.relations.occurrences import Lexicon
from wrappers.relations.wordings import is_noun
from wrappers.rules.tokens import CAPITAL
from wrappers.text.formats import DATE, EMAIL, MONEY, MONTH, NUMBER, TIME, format_of
from wrappers.text.names import NAMES, listed_kind
from wrappers.text.stems import FUNCTION_WORDS
from wrappers.text.words import any_of

Entity: TypeAlias = tuple[int, int, str]
Tagger: TypeAlias = Callable[[str], Iterable[Entity]]

_INITIALS = rf"(?:{CAPITAL}\.)+(?:{CAPITAL}\b)?"
_ABBREVIATION = r"(?:St|Mt|Ft|Jr|Sr|Inc|Co|Corp|Ltd)\."
_CODE = r"[^\W\d]*+\d{4}"
_WORD = rf"(?:{_INITIALS}|{_ABBREVIATION}|(?:[a-z]{{1,2}}-|[a-z]['’]?)?{CAPITAL}\w*+(?>[-&'’.](?!s\b)\w++)*+)"
_DAY_OR_MONTH = re.compile(rf"{MONTH}|(?=.*day){any_of(NAMES['weekday'])}")
_NO_NAMES = FUNCTION_WORDS | NAMES["title"] | {"jr", "jr.", "sr", "sr."}
_RANKS = frozenset(
    {"Acting", "Assistant", "Chief", "Deputy", "Executive", "Former", "Managing", "Senior", "Vice"}
)
_PARTICLE = f"(?:&|y|dos|ibn|{'|'.join(sorted(NAMES['particle']))})"
# A name ends before a code, a date, a new sentence, and words in capitals that follow an ordinary word.
_SPACE = (
    rf" (?!{_CODE}|{MONTH}\.? \d|(?<=\. ){any_of(FUNCTION_WORDS)} [a-z]"
    r"|(?<=[a-z] )(?![IVX]+\b)[A-Z](?:[A-Z]|[- ][A-Z]{2}))"
)
_NAME = re.compile(
    rf"(?<![\w-])(?!(?<=\d ){MONTH})(?:(?={_CODE}){_WORD}"
    rf"|{_WORD}(?:{_SPACE}(?:{_PARTICLE} ){{0,2}}{_WORD}){{0,12}})"
)
# The day of a date is matched only to be passed over.
_NUMBER = re.compile(
    rf"\b(?=[A-Z]){MONTH}\.? \d\d?\b(?![.,]\d)|\b\d\d?\.? (?=[A-Z]){MONTH}"
    rf"|(?<!\w)(?<![^\W\d]-)({NUMBER})(?!\w|-[a-z])"
)
_REGION = re.compile(r" ?, ((?:New |North |South )?[A-Z][a-z]+)\b(?! [A-Z]| ?'s)")
_LINK = re.compile(r" (of|for|on)(?: the)? ")
_OPENS_SENTENCE = re.compile(r"""(?:^|[.!?:"“`']) ?$""")
_INITIAL = re.compile(rf"{CAPITAL}\.")
_LEADING_WORD = re.compile(rf"(?<=[a-z,] ){CAPITAL}\w*+(?= {CAPITAL})")
_AFTER_HONORIFIC = re.compile(r"(?:Mr|Ms|Mrs|Dr)\.? (\w+)")
_INNER_WORD = re.compile(r"(?<=[a-z,] )\w+")
_SAMPLE_PAGES, _SAMPLE_PAGE_CHARACTERS, _SAMPLE_CHARACTERS = 20_000, 20_000, 3_000_000
_LINKED_SHARE = 0.12
_FORMATS = {"date": DATE, "price": MONEY, "time": TIME, "email": EMAIL}


class ShapeTagger:
    """Tags capitalised words, numbers, the user's valid values, and dates or prices if the seeds are such.

    The corpus says where names end.
    """

    def __init__(
        self, corpus: Corpus, lists: Sequence[Iterable[str]] = (), seeds: Iterable[str] = ()
    ) -> None:
        formats = set(map(format_of, seeds))
        self._formats = {name: re.compile(_FORMATS[name]) for name in sorted(formats & _FORMATS.keys())}
        self._corpus = corpus
        self._lexicons = [Lexicon(values) for values in lists]
        self._frequency = cache(corpus.frequency)

    def __call__(self, text: str) -> list[Entity]:
        listed = [
            (*span, f"list {number}")
            for number, lexicon in enumerate(self._lexicons)
            for spans in lexicon.find(text).values()
            for span in spans
        ]
        for name, expression in self._formats.items():
            listed += [(*found.span(), name) for found in expression.finditer(text)]
        shaped = [*self._names(text), *_numbers(text)]
        entities: list[Entity] = []
        for entity in sorted(listed + shaped, key=lambda entity: (entity[0], -entity[1])):
            if not entities or entity[0] >= entities[-1][1]:
                entities.append(entity)
        return entities

    def _names(self, text: str) -> Iterator[Entity]:
        spans: list[tuple[int, int]] = []
        for start, end in (span for found in _NAME.finditer(text) for span in self._around_title(found)):
            name = text[start:end]
            first, _, rest = name.partition(" ")
            opens = _OPENS_SENTENCE.search(text[max(0, start - 2) : start])
            if (opens and self._is_common_word(first, rest)) or self._is_title(first, rest):
                start += len(first) + 1
            if start >= end or _is_no_name(text[start:end]):
                continue
            link = _LINK.fullmatch(text, spans[-1][1], start) if spans else None
            if link and not _REGION.match(text, end):
                last_word = text[slice(*spans[-1])].rpartition(" ")[2]
                start = spans.pop()[0] if self._takes_link(last_word, link[1], name) else start
            spans.append((start, end))
        for start, end in spans:
            label = self._label(text[start:end])
            region = _REGION.match(text, end)
            yield start, end, "place" if label == "name" and region and _kind(region[1]) == "place" else label

    def _around_title(self, found: re.Match[str]) -> list[tuple[int, int]]:
        """The span of some capitalised words or, as in "Acme Vice President Ann Lee", those of two names."""
        words = found[0].split(" ")
        for at in reversed(range(len(words) - 1)):
            word, rest = words[at].lower(), words[at + 1 :]
            is_named = len(rest) > 1 and rest[0].lower() in NAMES["given"] and not _kind(word)
            is_title = word in NAMES["title"] or (
                is_named and word not in NAMES["given"] and self._words[word] > 1
            )
            if is_title and _kind(" ".join(rest)) in ("", "person"):
                owner = " ".join(takewhile(lambda one: one not in _RANKS, words[:at]))
                person = found.end() - len(" ".join(rest)), found.end()
                return [(found.start(), found.start() + len(owner)), person] if owner else [person]
        return [found.span()]

    def _label(self, name: str) -> str:
        """A person's name has two to four words, and the first is rarely met but before another name."""
        words, kind = name.split(" "), _kind(name)
        first, last = words[0], words[-1]
        if kind not in ("", "person") or (name.isupper() and name.isalpha()):
            return kind or "organisation"
        if not 2 <= len(words) <= 4 or last.isupper() or _LINK.search(name) or "&" in name:
            return "name"
        if any(_INITIAL.fullmatch(word) for word in words) or (kind and len(words) == 2):
            return "person"
        return "person" if (kind or self._is_given_name(first)) and self._is_surname(last) else "name"

    def _is_given_name(self, word: str) -> bool:
        count = self._words[word]
        return self._words[f"{word} +"] >= 0.7 * count and self._words[word.lower()] <= 5 * count

    def _is_surname(self, word: str) -> bool:
        return self._words[word.lower()] <= 2 or self._words[f". {word}"] > 0

    @cached_property
    def _words(self) -> Counter[str]:
        """How often each word stands inside a sentence, in a sample of the corpus."""
        words, size = Counter[str](), 0
        for number in range(1, len(self._corpus) + 1, len(self._corpus) // _SAMPLE_PAGES + 1):
            text = self._corpus.document(number).outline[:_SAMPLE_PAGE_CHARACTERS]
            words.update(_INNER_WORD.findall(text))
            words.update(f"{word} +" for word in _LEADING_WORD.findall(text))
            words.update(f". {word}" for word in _AFTER_HONORIFIC.findall(text))
            if (size := size + len(text)) > _SAMPLE_CHARACTERS:
                break
        return words

    def _is_common_word(self, word: str, rest: str) -> bool:
        """Whether a word owes its capital to the start of the sentence, and is not of the name after it."""
        is_apart = not rest or not is_noun(word.lower()) or self._label(rest) in ("person", "place")
        return is_apart and self._words[word.lower()] > 3 * self._words[word]

    def _is_title(self, word: str, rest: str) -> bool:
        """Whether a name is also used without a first word such as "Senator"."""
        is_named = word.lower() in NAMES["given"] or _kind(word) == "organisation"
        if " " not in rest or is_named or not self._words[word.lower()]:
            return False
        if (kind := _kind(rest)) in ("person", "organisation"):
            return kind == "person" and rest.partition(" ")[0].lower() in NAMES["given"]
        return self._frequency(rest) > 1.25 * self._frequency(f"{word} {rest}")

    def _takes_link(self, word: str, link: str, rest: str) -> bool:
        """Whether a name goes on after this word: "University of" is usual, "Gates of" is not."""
        if word.isalpha() and _kind(word) == "organisation" and _kind(rest) not in ("place", "person"):
            return True
        if not self._words[word.lower()]:
            return False
        return self._frequency(f"{word} {link}") >= max(3, _LINKED_SHARE * self._frequency(word))


class ModelTagger:
    """Tags with a named-entity model, given by its name on the Hugging Face hub or by its folder."""

    def __init__(self, model: str = "dslim/bert-base-NER") -> None:
        try:
            from transformers import pipeline  # type: ignore[import-not-found]
        except ImportError:
            raise WrapperError("a named-entity model needs the `ner` extra of wrapspiders") from None
        try:
            self._pipeline = pipeline("token-classification", model, aggregation_strategy="first", stride=64)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise WrapperError(f"cannot load the model {model}: {cause}") from None

    def __call__(self, text: str) -> list[Entity]:
        named = [(found["start"], found["end"], found["entity_group"]) for found in self._pipeline(text)]
        return sorted(named + _numbers(text))


def _is_no_name(name: str) -> bool:
    """Whether it is a day, a month, or a word such as "The", "I" or "Dr". "US" and "WHO" are names."""
    return bool(_DAY_OR_MONTH.fullmatch(name)) or (name.istitle() and name.lower() in _NO_NAMES)


def _kind(name: str) -> str:
    return listed_kind(name.lower().replace(".", "").split(" "))


def _numbers(text: str) -> list[Entity]:
    return [(*found.span(), "number") for found in _NUMBER.finditer(text) if found[1]]

"""Entity tagging: which pieces of running text could be values.

A tagger is any function from a text to its entities, each a start, an end and a label.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import TypeAlias

from wrappers.errors import WrapperError
from wrappers.relations.corpus import Corpus
from wrappers.relations.occurrences import Lexicon
from wrappers.text.lexicon import word_lists
from wrappers.text.tokens import CAPITAL

Entity: TypeAlias = tuple[int, int, str]
Tagger: TypeAlias = Callable[[str], Iterable[Entity]]

_INITIALS = rf"(?:{CAPITAL}\.)+"
_ABBREVIATION = r"(?:St|Jr|Sr|Inc|Co|Corp|Ltd)\."
_WORD = rf"(?:{_INITIALS}|{_ABBREVIATION}|(?:[a-z]{{1,2}}-|[a-z])?{CAPITAL}\w*+(?>[-&'’.](?!s\b)\w++)*+)"
_PARTICLE = f"(?:&|{'|'.join(sorted(word_lists('names')['particle']))})"
# An acronym after an ordinary word starts a new name.
_SPACE = r" (?!(?<=[a-z] )[A-HJ-Z][A-Z]{2})"
_NAME = re.compile(rf"(?<![\w-]){_WORD}(?:{_SPACE}(?:{_PARTICLE} ){{0,2}}{_WORD}){{0,12}}")
_NUMBER = re.compile(r"(?<![\w.,-])\d++(?>[.,]\d++)*+(?![\w-])")
_LINK = re.compile(r" (of|for|on)(?: the)? ")
_OPENS_SENTENCE = re.compile(r"""(?:^|[.!?:"“`']) ?$""")
_INITIAL = re.compile(rf"{CAPITAL}\.")
_LEADING_WORD = re.compile(rf"(?<=[a-z,] ){CAPITAL}\w*+(?= {CAPITAL})")
_AFTER_HONORIFIC = re.compile(r"(?:Mr|Ms|Mrs|Dr)\.? (\w+)")
_INNER_WORD = re.compile(r"(?<=[a-z,] )\w+")
_SAMPLE_PAGES, _SAMPLE_PAGE_CHARACTERS, _SAMPLE_CHARACTERS = 20_000, 20_000, 3_000_000
_LINKED_SHARE = 0.12


class ShapeTagger:
    """Tags capitalised words, numbers and the user's valid values. The corpus says where names end."""

    def __init__(self, corpus: Corpus, lists: Sequence[Iterable[str]] = ()) -> None:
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
        shaped = [*self._names(text), *((*found.span(), "number") for found in _NUMBER.finditer(text))]
        entities: list[Entity] = []
        for entity in sorted(listed + shaped, key=lambda entity: (entity[0], -entity[1])):
            if not entities or entity[0] >= entities[-1][1]:
                entities.append(entity)
        return entities

    def _names(self, text: str) -> Iterator[Entity]:
        spans: list[tuple[int, int]] = []
        for found in _NAME.finditer(text):
            start, end = found.span()
            first, _, rest = found[0].partition(" ")
            opens = _OPENS_SENTENCE.search(text[max(0, start - 2) : start])
            if (opens and self._is_common_word(first)) or (" " in rest and self._is_title(first, rest)):
                start += len(first) + 1
            if start >= end:
                continue
            link = _LINK.fullmatch(text, spans[-1][1], start) if spans else None
            if link and self._takes_link(text[slice(*spans[-1])].rpartition(" ")[2], link[1]):
                start = spans.pop()[0]
            spans.append((start, end))
        return ((start, end, self._label(text[start:end])) for start, end in spans)

    def _label(self, name: str) -> str:
        """A person's name has two or three words, and the first is rarely met but before another name."""
        words = name.split(" ")
        first, last = words[0], words[-1]
        if not 2 <= len(words) <= 4 or last.isupper() or _LINK.search(name) or "&" in name:
            return "name"
        if any(_INITIAL.fullmatch(word) for word in words):
            return "person"
        if first.lower() in word_lists("names")["given"] and (len(words) == 2 or self._is_surname(last)):
            return "person"
        return "person" if self._is_given_name(first) and self._is_surname(last) else "name"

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

    def _is_common_word(self, word: str) -> bool:
        """Whether a word owes its capital to the start of the sentence."""
        return self._words[word.lower()] > 3 * self._words[word]

    def _is_title(self, word: str, rest: str) -> bool:
        """Whether a name is also used without a first word such as "Senator"."""
        if not self._words[word.lower()] or word.lower() in word_lists("names")["given"]:
            return False
        if self._label(rest) == "person" and rest.partition(" ")[0].lower() in word_lists("names")["given"]:
            return True
        return self._frequency(rest) > 1.25 * self._frequency(f"{word} {rest}")

    def _takes_link(self, word: str, link: str) -> bool:
        """Whether a name goes on after this word: "University of" is usual, "Gates of" is not."""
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
        numbers = [(*found.span(), "number") for found in _NUMBER.finditer(text)]
        return sorted(named + numbers)

"""Read and write rules in STALKER's notation: `either SkipTo(Price :) Enter(<b>) or SkipTo(<i>)`."""

import re
from collections.abc import Sequence
from typing import NoReturn

from wrappers.errors import FormatError
from wrappers.html.syntax import ATTRIBUTES, attribute_spans
from wrappers.limits import RULE_CHARACTERS
from wrappers.rules.catalog import CUTTING_VERBS, GRID_VERBS, MOVING_VERBS, Step, Steps, Verb
from wrappers.rules.landmarks import Landmark
from wrappers.rules.tokens import BUILT_IN_CLASSES, Classes, Comment, Tag, Token, Wildcard, quote, tokens_of

_NAME_COUNTS = {Verb.ATTRIBUTE: 1, Verb.KEY: 1, Verb.WHERE: 2, Verb.JSON: 0, Verb.QUOTED: 0, Verb.FOLLOW: 0}
_NUMBER = re.compile(r"-?[1-9]\d{0,5}(?=\s*[,)])")
_SPACE = re.compile(r"\s*")
_VERB = re.compile(r"\w+")
_QUOTED = re.compile(r"'((?>[^']|'')*+)'")
_BARE = re.compile(r"[^\s()'<]+")
_BARE_NAME = re.compile(r"[^\s()',]+")
_BARE_VALUE = re.compile(r"""[^\s"'<>=]+""")
_TAG = re.compile(rf"<(/?)([A-Za-z][\w:.-]*+){ATTRIBUTES}>")
_COMMENT = re.compile(r"<!--(.*?)-->", re.DOTALL)


def write_steps(alternatives: Sequence[Steps], classes: Classes | None = None) -> str:
    written = [" ".join(_write_step(step, classes) for step in steps) for steps in alternatives]
    return written[0] if len(written) == 1 else "either " + " or ".join(written)


def write_landmark(landmark: Landmark, classes: Classes | None = None) -> str:
    return " ".join(_write_token(token, classes or {}) for token in landmark)


def _write_step(step: Step, classes: Classes | None) -> str:
    is_heading = step.verb in GRID_VERBS  # which must not be read as a number
    names = (
        name if _BARE_NAME.fullmatch(name) and (name[0].isalpha() or not is_heading) else quote(name)
        for name in step.names
    )
    landmark = [write_landmark(step.landmark, classes)] if step.landmark else []
    return f"{step.verb}({', '.join([*landmark, *names, *map(str, step.numbers)])})"


def _write_token(token: Token, classes: Classes) -> str:
    if isinstance(token, Tag):
        attributes = "".join(f" {name}={_write_value(value)}" for name, value in token.attributes)
        return f"<{'/' * token.closing}{token.name}{attributes}>"
    if isinstance(token, Comment):
        return f"<!-- {token.text} -->"
    if isinstance(token, Wildcard):
        return token.name
    is_plain = (
        _BARE.fullmatch(token.text) and token.text not in BUILT_IN_CLASSES and token.text not in classes
    )
    return token.text if is_plain else quote(token.text)


def _write_value(value: str) -> str:
    return value if _BARE_VALUE.fullmatch(value) else f'"{value}"' if "'" in value else f"'{value}'"


def read_steps(text: str, classes: Classes | None = None, is_end: bool = False) -> tuple[Steps, ...]:
    """Read a start or an end rule into its alternatives."""
    return _Reader(text, classes or {}).alternatives(is_end)


def read_landmark(text: str, classes: Classes | None = None) -> Landmark:
    reader = _Reader(text, classes or {})
    landmark = reader.landmark()
    if not reader.is_done():
        reader.fail("a token; put brackets and quotes in quotes")
    return landmark


class _Reader:
    def __init__(self, text: str, classes: Classes) -> None:
        if len(text) > RULE_CHARACTERS:
            raise FormatError(f"the rule has {len(text):,} characters; the limit is {RULE_CHARACTERS:,}")
        self._text, self._classes, self._at = text, classes, 0

    def fail(self, expected: str) -> NoReturn:
        found = repr(self._text[self._at : self._at + 20]) if self._at < len(self._text) else "the end"
        raise FormatError(f"at character {self._at + 1}: expected {expected}, found {found}")

    def is_done(self) -> bool:
        self._take(_SPACE)
        return self._at == len(self._text)

    def alternatives(self, is_end: bool) -> tuple[Steps, ...]:
        self._take_word("either")
        alternatives = [[self._step(is_end, None)]]
        while not self.is_done():
            if self._take_word("or"):
                alternatives.append([self._step(is_end, None)])
            else:
                alternatives[-1].append(self._step(is_end, alternatives[-1][-1]))
        return tuple(map(tuple, alternatives))

    def landmark(self) -> Landmark:
        tokens: list[Token] = []
        while not self.is_done() and not self._text.startswith(")", self._at):
            tokens += self._tokens()
        if not tokens:
            self.fail("a landmark")
        return tuple(tokens)

    def _step(self, is_end: bool, previous: Step | None) -> Step:
        allowed = [verb for verb in Verb if not is_end or verb in MOVING_VERBS]
        word = self._take(_VERB)
        if not word or word[0] not in allowed:
            self._at = word.start() if word else self._at
            self.fail("one of " + ", ".join(allowed))
        verb = Verb(word[0])
        if verb is Verb.ATTRIBUTE and not (previous and _ends_in_opening_tag(previous.landmark)):
            self._at = word.start()
            self.fail("a step that ends in an opening tag before Attribute")
        self._expect("(")
        if verb in _NAME_COUNTS:
            step = Step(verb, names=self._names(_NAME_COUNTS[verb], lower=verb is Verb.ATTRIBUTE))
        elif verb in {*GRID_VERBS, *CUTTING_VERBS, Verb.ITEM}:
            step = self._counting_step(verb)
        elif verb in (Verb.CHILD, Verb.PATH, Verb.AROUND):
            step = self._descending_step(verb)
        else:
            step = Step(verb, self.landmark())
            if verb is Verb.ENTER and not _ends_in_opening_tag(step.landmark):
                self.fail("an opening tag at the end of Enter's landmark")
        self._expect(")")
        return step

    def _counting_step(self, verb: Verb) -> Step:
        self._take(_SPACE)
        if verb in GRID_VERBS and not _NUMBER.match(self._text, self._at):
            return Step(verb, names=self._names(1, lower=False))
        if verb in {*GRID_VERBS, Verb.CHARACTERS} and self._text.startswith("-", self._at):
            self.fail("a number from 1 up")
        return Step(
            verb,
            numbers=(
                self._number(),
                *(self._further_number() if verb in (Verb.WORDS, Verb.CHARACTERS) else ()),
            ),
        )

    def _descending_step(self, verb: Verb) -> Step:
        tags: Landmark = ()
        while not tags or (verb is Verb.PATH and not self.is_done() and self._text[self._at] != ")"):
            self._take(_SPACE)
            if not (tag := _TAG.match(self._text, self._at)) or tag[1]:
                self.fail("an opening tag")
            tags += tuple(self._tokens())
        return Step(verb, tags, numbers=self._further_number() if verb is Verb.CHILD else ())

    def _number(self) -> int:
        return int((self._take(_NUMBER) or self.fail("a number such as 1, 2 or -1"))[0])

    def _further_number(self) -> tuple[int, ...]:
        return (self._number(),) if self._take(re.compile(",")) else ()

    def _names(self, count: int, lower: bool) -> tuple[str, ...]:
        names = []
        for index in range(count):
            if index:
                self._expect(",")
            if quoted := self._take(_QUOTED):
                names.append(quoted[1].replace("''", "'"))
            else:
                names.append((self._take(_BARE_NAME) or self.fail("a name"))[0])
        return tuple(name.lower() if lower else name for name in names)

    def _tokens(self) -> list[Token]:
        if comment := self._take(_COMMENT):
            return [Comment(" ".join(comment[1].split()))]
        if tag := self._take(_TAG):
            spans = attribute_spans(self._text, *tag.span())
            attributes = tuple((name, self._text[start:end].strip() or "*") for name, start, end in spans)
            return [Tag(tag[2].lower(), attributes, closing=bool(tag[1]))]
        if quoted := self._take(_QUOTED):
            return list(tokens_of(quoted[1].replace("''", "'")))
        word = (self._take(_BARE) or self.fail("a token or ')'; put ( ) < and ' in quotes"))[0]
        if word in self._classes or word in BUILT_IN_CLASSES:
            return [Wildcard(word, tuple(self._classes.get(word, ())))]
        return list(tokens_of(word))

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if pattern is not _SPACE:
            self._take(_SPACE)
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def _take_word(self, word: str) -> bool:
        return self._take(re.compile(rf"{word}\b")) is not None

    def _expect(self, sign: str) -> None:
        if not self._take(re.compile(re.escape(sign))):
            self.fail(repr(sign))


def _ends_in_opening_tag(landmark: Landmark) -> bool:
    return bool(landmark) and isinstance(landmark[-1], Tag) and not landmark[-1].closing

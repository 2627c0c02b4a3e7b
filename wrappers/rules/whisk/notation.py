"""Read and write WHISK's notation: `* (Digit) 'BR' * '$' (Number) Output:: {Rooms $1} {Price $2}`."""

import re
from dataclasses import replace
from typing import NoReturn

from wrappers.errors import FormatError
from wrappers.limits import RULE_CHARACTERS
from wrappers.rules.landmarks import NEWLINE
from wrappers.rules.tokens import Classes, Text, Wildcard, quote, tokens_of
from wrappers.rules.whisk.classes import text_classes
from wrappers.rules.whisk.patterns import (
    ENOUGH,
    Has,
    Pattern,
    Repeat,
    Sign,
    Term,
    TextRule,
    Word,
    literal,
    split_shared,
)

_QUOTED = r"'((?>[^']|'')*+)'"
_HEAD = re.compile(r"\s*(?:ID::\s*\S+\s*)?(?:Pattern::\s*)?(?:([-+]\d{1,6})\s)?")
_TERM = re.compile(rf"\s*+(?:Output::|(?P<has>has\s++)?(?:{_QUOTED}|(\w++))(?P<repeat>\+)?|([*~?()]))")
_CLUE = re.compile(r"(?:w+~?)?\(w*\?w*\)w*")
_FRAME_NAME = re.compile(r"[^{}]*")
_BINDING = re.compile(rf"\s*+{{\s*+(?:{_QUOTED}|([^{{}}$']+?))\s*\$(\d{{1,3}})\s*(shared|own)?\s*}}")


def write_rule(rule: TextRule) -> str:
    written = ""
    for term in rule.pattern if rule.pattern[0] is Sign.SKIP else (Sign.SKIP, *rule.pattern):
        is_joined = not written or written[-1] == "(" or term is Sign.CLOSE
        written += " " * (not is_joined) + _write_term(term)
    if not rule.output:
        return written if rule.points == ENOUGH else f"{rule.points:+} {written}"
    bindings = []
    for slot, name in enumerate(rule.output):
        scope = (
            " shared" if slot < rule.shared else " own" * (slot == 0 and _opens_with_heading(rule.pattern))
        )
        bindings.append(f"{{{name if name.isidentifier() else quote(name)} ${slot + 1}{scope}}}")
    return f"{written} Output:: {' '.join(bindings)}"


def _write_term(term: Term) -> str:
    if isinstance(term, Repeat):
        return f"{_write_term(term.word)}+"
    if isinstance(term, Has):
        return f"has {_write_term(term.word)}"
    return (
        quote(term.text)
        if isinstance(term, Text)
        else term.name
        if isinstance(term, Wildcard)
        else term.value
    )


def read_rule(text: str, classes: Classes) -> TextRule:
    if len(text) > RULE_CHARACTERS:
        raise FormatError(f"the rule has {len(text):,} characters; the limit is {RULE_CHARACTERS:,}")
    head = _HEAD.match(text)
    assert head
    pattern, at, has_output = _pattern(text, head.end(), classes)
    rule = TextRule(pattern, int(head[1] or ENOUGH))
    if rule.is_clue and (has_output or not _CLUE.fullmatch("".join(map(_kind_of, pattern)))):
        raise FormatError("? stands once, in the only slot of a rule that has no * and no output")
    if has_output and head[1]:
        raise FormatError("a rule with an output takes no points")
    return _with_output(rule, text, at) if has_output else rule


def _kind_of(term: Term) -> str:
    return term.value if isinstance(term, Sign) else "w"


def _pattern(text: str, at: int, classes: Classes) -> tuple[Pattern, int, bool]:
    terms: list[Term] = []
    has_output = False
    while text[at:].strip() and not has_output:
        found = _TERM.match(text, at) or _fail(text, at, "a quoted literal, a class, or one of * ~ ? ( )")
        is_in_slot = terms.count(Sign.OPEN) > terms.count(Sign.CLOSE)
        if not found.lastindex:
            has_output = True
        elif found[5]:
            terms.append(_sign(found, terms, is_in_slot))
        else:
            terms += _word_terms(found, classes, is_in_slot)
        at = found.end()
    if Sign.OPEN not in terms or terms.count(Sign.OPEN) > terms.count(Sign.CLOSE):
        _fail(text, at, "')'" if Sign.OPEN in terms else "a slot in brackets")
    return tuple(terms[terms[0] is Sign.SKIP :]), at, has_output


def _sign(found: re.Match[str], terms: list[Term], is_in_slot: bool) -> Sign:
    sign = Sign(found[5])
    if sign is (Sign.OPEN if is_in_slot else Sign.CLOSE):
        _fail(found.string, found.start(), "')' before the next slot" if is_in_slot else "'(' before ')'")
    if sign is Sign.CLOSE and all(isinstance(term, Has) for term in _after_last_opening(terms)):
        _fail(found.string, found.start(), "a term in the slot")
    return sign


def _word_terms(found: re.Match[str], classes: Classes, is_in_slot: bool) -> list[Term]:
    words = _words(found, classes)
    if (found["has"] or found["repeat"]) and (len(words) != 1 or words == [NEWLINE]):
        _fail(found.string, found.start(), "one word or class with 'has' or '+'")
    if found["has"] and not is_in_slot:
        _fail(found.string, found.start(), "'has' only in a slot")
    return [Has(words[0])] if found["has"] else [Repeat(words[0])] if found["repeat"] else [*words]


def _after_last_opening(terms: list[Term]) -> list[Term]:
    return terms[len(terms) - terms[::-1].index(Sign.OPEN) :]


def _words(found: re.Match[str], classes: Classes) -> list[Word]:
    if not (name := found[3]):
        return [literal(token.text) for token in tokens_of(found[2].replace("''", "'"))]
    if name not in classes and name not in text_classes():
        _fail(found.string, found.start(3), "a known class; put literals in single quotes")
    return [Wildcard(name, tuple(classes.get(name, ())))]


def _with_output(rule: TextRule, text: str, at: int) -> TextRule:
    frame_name = _FRAME_NAME.match(text, at)
    at = frame_name.end() if frame_name else at
    bindings = []
    while text[at:].strip():
        found = _BINDING.match(text, at) or _fail(text, at, "a field and its slot, such as {price $1}")
        bindings.append((int(found[3]), found[2] or found[1].replace("''", "'"), found[4]))
        at = found.end()
    bindings.sort(key=lambda binding: binding[0])
    count, names = rule.pattern.count(Sign.OPEN), tuple(name for _, name, _ in bindings)
    if [slot for slot, _, _ in bindings] != list(range(1, count + 1)) or len(set(names) - {""}) < count:
        raise FormatError(f"expected the output to give each of the {count} slots a field of its own")
    scopes = [scope for _, _, scope in bindings]
    shared = scopes.count("shared") or int(not scopes[0] and _opens_with_heading(rule.pattern))
    rule = replace(rule, output=names, shared=shared)
    if shared and (shared == count or "shared" in scopes[shared:] or not split_shared(rule)[0]):
        raise FormatError("shared slots come first, and a * parts them from the others")
    return rule


def _opens_with_heading(pattern: Pattern) -> bool:
    """`(Nghbr) * ...` with two more slots, as in the paper: one neighbourhood for each flat of an advert."""
    match pattern:
        case (Sign.OPEN, Wildcard(terms=terms), Sign.CLOSE, Sign.SKIP, *rest):
            return bool(terms) and rest.count(Sign.OPEN) > 1
    return False


def _fail(text: str, at: int, expected: str) -> NoReturn:
    rest = text[at:].lstrip()
    found = repr(rest[:20]) if rest else "the end"
    raise FormatError(f"at character {len(text) - len(rest) + 1}: expected {expected}, found {found}")

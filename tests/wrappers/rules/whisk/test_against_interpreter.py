"""Compiled WHISK patterns find what a plain interpreter finds, token by token."""

from itertools import groupby

from hypothesis import given, settings
from hypothesis import strategies as st

from wrappers import FormatError, Page
from wrappers.rules.whisk.clues import clue
from wrappers.rules.whisk.notation import read_rule, write_rule
from wrappers.rules.whisk.patterns import search
from wrappers.rules.whisk.prose import Prose

TOKENS = ["a", "A", "ab", "Ab", "é", "1", "22", "$", "-", "\n"]
FITS = {
    "'a'": lambda token: token.lower() == "a",
    "'ab'": lambda token: token.lower() == "ab",
    "'$'": "$".__eq__,
    "Numeric": str.isdigit,
    "Digit": lambda token: token.isdigit() and len(token) == 1,
    "Capitalized": lambda token: token[0].isupper(),
    "Lowercase": lambda token: token[0].islower(),
    "Token": "\n".__ne__,
    "Newline": "\n".__eq__,
}
words = st.sampled_from([name for name in FITS if name != "Newline"])
contexts = st.lists(st.sampled_from(list(FITS)), max_size=2)
pieces = st.one_of(words.map(lambda word: [word]), words.map(lambda word: [f"{word}+"]))
slots = st.tuples(
    pieces, st.just([]) | pieces | words.map(lambda word: ["~", word]) | words.map(lambda word: ["*", word])
)
runs = st.builds(
    lambda before, slot, after: [*before, "(", *slot[0], *slot[1], ")", *after], contexts, slots, contexts
)
patterns = runs | st.builds(lambda one, other: [*one, "*", *other], runs, runs)
texts = st.lists(st.sampled_from(TOKENS), max_size=30)


def prose_of(tokens):
    text = " ".join(tokens)
    return Prose(Page(text, plain=True), 0, len(text))


def padded(tokens):
    grouped = [list(group) for _, group in groupby(["\n", "\n", *tokens, "\n", "\n"])]
    return [token for group in grouped for token in (group[:2] if group[0] == "\n" else group)]


def match(terms, tokens, at, may_wrap=False):
    """The slots' edges and then the end, if the terms stand at this token."""
    if not terms:
        return [at]
    term, rest = terms[0], terms[1:]
    if term in "()":
        found = match(rest, tokens, at, may_wrap)
        return found and [at, *found]
    if term == "~":
        while not (found := match(rest, tokens, at)) and tokens[at : at + 1] not in (["\n"], []):
            at += 1
        return found
    while may_wrap and term != "Newline" and tokens[at : at + 1] == ["\n"]:
        at += 1
    fits, end = FITS[term.removesuffix("+")], at
    while end < min(len(tokens), at + (12 if term.endswith("+") else 1)) and fits(tokens[end]):
        end += 1
    return match(rest, tokens, end, may_wrap=True) if end > at else None


def find(terms, tokens, at):
    return next(((n, found) for n in range(at, len(tokens)) if (found := match(terms, tokens, n))), None)


def interpret(pattern, tokens):
    first, *others = [list(run) for is_skip, run in groupby(pattern, "*".__eq__) if not is_skip]
    restarts = (
        pattern.count("(") > 1
        and ")" in first
        and len(set(range(len(first))) - {n for n, term in enumerate(first) if term in "()~"}) > 1
    )
    at = 0
    while found := find(first, tokens, at):
        *edges, at = found[1]
        for number, run in enumerate(others):
            if not (found := find(run, tokens, at)):
                return
            while restarts and not number and (later := find(first, tokens[: found[0]], at)):
                *edges, at = later[1]
            *edges, at = *edges, *found[1]
        yield [" ".join(tokens[a:b]).split() for a, b in zip(edges[::2], edges[1::2], strict=True)]
        at = edges[-1]


@settings(max_examples=300)
@given(patterns, texts)
def test_a_pattern_finds_what_the_interpreter_finds(pattern, tokens):
    prose = prose_of(tokens)
    found = search(read_rule(" ".join(pattern), {}).pattern).everywhere(prose)
    assert [[prose.value(span).split() for span in spans] for spans in found] == list(
        interpret(pattern, padded(tokens))
    )


@settings(max_examples=200)
@given(contexts, contexts, texts)
def test_a_clue_fits_the_tokens_that_have_its_context(before, after, tokens):
    prose, tokens = prose_of(tokens), padded(tokens)
    spans = [span for [span] in search(read_rule("(Token)", {}).pattern).everywhere(prose)]
    numbers = [n for n, token in enumerate(tokens) if token != "\n"]
    matches = (match([*before, "(", "Token", ")", *after], tokens, n) for n in range(len(tokens)))
    expected = {found[1] - 1 for found in matches if found}
    fitting = clue(read_rule(" ".join([*before, "(?)", *after]), {}).pattern).among(spans, prose)
    assert {numbers[spans.index(span)] for span in fitting} == expected


@given(
    st.lists(
        st.sampled_from([*FITS, *"()*~?+'{}", "has", "Output::", "{a $1}", "{b $2 shared}", "-5"]), max_size=9
    )
)
def test_any_rule_is_refused_or_runs_and_is_written_as_it_was_read(terms):
    try:
        rule = read_rule(" ".join(terms), {})
    except FormatError:
        return
    prose = prose_of(TOKENS)
    clue(rule.pattern).among([(2, 3)], prose) if rule.is_clue else search(rule.pattern).everywhere(prose)
    assert read_rule(write_rule(rule), {}) == rule


@given(
    st.lists(
        st.sampled_from(["ab", "7", " ", "  ", "\r\n", "<b>", "</b>", "<br>", "<p>", "&amp;", "<!-- x -->"])
    )
)
def test_each_word_knows_its_place_in_the_page(parts):
    page = Page("".join(parts))
    prose = Prose(page, 0, len(page.text))
    for at, character in enumerate(prose.text):
        if not character.isspace():
            assert page.text[slice(*prose.in_page((at, at + 1)))] == character.replace("&", "&amp;")

"""Learn wrappers from example values, run them, verify and repair them, and grow relations."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wrappers.answering.answers import Answer, answer
    from wrappers.errors import (
        FormatError,
        LabelWarning,
        LearningError,
        LimitError,
        OpenFormatError,
        RepairError,
        WrapperError,
    )
    from wrappers.examples import Example
    from wrappers.findings import DoubtWarning, MatchError
    from wrappers.induction.learn import learn
    from wrappers.induction.suggestion import suggest
    from wrappers.maintenance.repairing import repair
    from wrappers.maintenance.verification import Verdict, verify
    from wrappers.matching.adapting import adapt, discover
    from wrappers.pages import Page
    from wrappers.relations.bootstrap import snowball
    from wrappers.relations.corpus import Corpus
    from wrappers.relations.facts import Fact, Relation
    from wrappers.rules.wrapper import Wrapper, load, loads
    from wrappers.selecting.search import selectors

__all__ = [
    "Answer",
    "Corpus",
    "DoubtWarning",
    "Example",
    "Fact",
    "FormatError",
    "LabelWarning",
    "LearningError",
    "LimitError",
    "MatchError",
    "OpenFormatError",
    "Page",
    "Relation",
    "RepairError",
    "Verdict",
    "Wrapper",
    "WrapperError",
    "adapt",
    "answer",
    "discover",
    "learn",
    "load",
    "loads",
    "repair",
    "selectors",
    "snowball",
    "suggest",
    "verify",
]

_HOMES = {
    "errors": (
        "FormatError",
        "LabelWarning",
        "LearningError",
        "LimitError",
        "OpenFormatError",
        "RepairError",
        "WrapperError",
    ),
    "examples": ("Example",),
    "findings": ("DoubtWarning", "MatchError"),
    "matching.adapting": ("adapt", "discover"),
    "induction.learn": ("learn",),
    "induction.suggestion": ("suggest",),
    "maintenance.repairing": ("repair",),
    "maintenance.verification": ("Verdict", "verify"),
    "pages": ("Page",),
    "answering.answers": ("Answer", "answer"),
    "relations.bootstrap": ("snowball",),
    "relations.corpus": ("Corpus",),
    "relations.facts": ("Fact", "Relation"),
    "rules.wrapper": ("Wrapper", "load", "loads"),
    "selecting.search": ("selectors",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # A crawl that only extracts should not pay for importing the learners.
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"{__name__}.{home}"), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

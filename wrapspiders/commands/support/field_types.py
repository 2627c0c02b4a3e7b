"""The --type option, and the question that is put where the pages leave a format open."""

import argparse
import re
import sys
from collections.abc import Callable, Mapping
from typing import TypeVar

from wrappers.errors import OpenFormatError, WrapperError
from wrappers.examples import TYPE_NAMES
from wrapspiders.commands.support.terminal import remark

T = TypeVar("T")


def add_type_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--type",
        dest="types",
        action="append",
        default=[],
        metavar="FIELD=TYPE,...",
        help=f"give fields a type: {', '.join(TYPE_NAMES)} (may be repeated)",
    )


def given_types(options: list[str]) -> dict[str, str]:
    types: dict[str, str] = {}
    for pair in (pair for option in options for pair in re.split(r",(?=[^,=]*=)", option)):
        name, _, kind = map(str.strip, pair.partition("="))
        if not kind:
            raise WrapperError(f"--type {pair} has no type; write --type {name}=number, for one")
        if types.setdefault(name, kind) != kind:
            raise WrapperError(f"--type gives {name} two types")
    return types


def asking(attempt: Callable[[Mapping[str, str]], T], types: Mapping[str, str]) -> T:
    """The attempt's result. On a terminal, the user settles each format that it finds open."""
    while True:
        try:
            return attempt(types)
        except OpenFormatError as question:
            if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
                raise
            remark(f"{question.field}: the pages leave open what {question.text!r} means.")
            choices = {str(number): kind for number, kind in enumerate(question.choices, 1)}
            for number, kind in choices.items():
                remark(f"  {number}. {question.choices[kind]} ({kind})", "")
            remark("Which is it?")
            if (kind := choices.get(sys.stdin.readline().strip(), "")) == "":
                raise
            name, _, option = kind.partition(":")
            types = {**types, question.field: f"{types.get(question.field, name)}:{option}"}

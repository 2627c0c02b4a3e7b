"""Python before 3.11.5, such as Debian 12's, gives wrong matches for `(?:...)*+`. `(?>...)*+` is safe."""

import re

import pytest

from tests.support.running import ROOT

SOURCES = sorted([*ROOT.glob("wrappers/**/*.py"), *ROOT.glob("wrapspiders/**/*.py")])
PARTS = re.compile(r"\\.|\[\^?\]?[^]\n]*\]|(\(\?:)|(\(|\{LOOP\})|(\)(?:[*+?]|\{+[\d,]+\}+)\+)|(\))")


def unsafe_loops(line):
    opened = []
    for part in PARTS.finditer(line):
        if part[1] or part[2]:
            opened.append(part)
        elif (part[3] or part[4]) and opened and (opening := opened.pop())[1] and part[3]:
            yield opening.start()


@pytest.mark.parametrize(("source", "count"), [("(?:a(b))*+", 1), ("(?:[)]){1,2}+", 1), ("(?>a)*+(?:b)*", 0)])
def test_the_check_finds_them(source, count):
    assert len(list(unsafe_loops(source))) == count


def test_no_source_has_one():
    lines = ((path, line) for path in SOURCES for line in path.read_text(encoding="utf-8").splitlines())
    assert [f"{path.name}: {line}" for path, line in lines if list(unsafe_loops(line))] == []

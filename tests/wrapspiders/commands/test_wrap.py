import os
import subprocess
import sys
import zipfile

import pytest

from tests.support.running import ROOT


def test_the_overview_lists_the_sub_commands(wrap):
    run = wrap("--help")
    assert run.code == 0
    assert "learn     Learn a wrapper from example values." in run.out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["lern"], "no sub-command 'lern'"),
        (["--nonsense", "show", "a.json"], "--nonsense"),
        (["show", "a.json", "--nonsense"], "--nonsense"),
        (["show", "a.json", "-s", "NOVALUE"], "NAME=VALUE"),
    ],
)
def test_a_wrong_command_line_gets_one_line(wrap, words, cause):
    assert cause in wrap(*words).error


def test_other_scrapy_commands_import_nothing_more_because_of_it():
    script = """
import sys, scrapy.cmdline
before = set(sys.modules)
import wrapspiders.commands.wrap
print(*sorted(set(sys.modules) - before))
"""
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert imported.split() == ["wrapspiders", "wrapspiders.commands", "wrapspiders.commands.wrap"]


def test_a_module_in_a_zipped_egg_is_a_sub_command(scrapy, tmp_path):
    module = '''"""Greet."""
def add_arguments(parser): parser.add_argument("names", nargs="+")
def run(args, settings): print(settings["A"], settings["B"], *args.names); return 3
'''
    with zipfile.ZipFile(tmp_path / "project.egg", "w") as egg:
        for name in ("__init__.py", "settings.py", "commands/__init__.py", "commands/wrap.py"):
            egg.write(ROOT / "wrapspiders" / name, f"wrapspiders/{name}")
        egg.writestr("wrapspiders/commands/greet.py", module)
    path = os.pathsep.join([egg.filename, os.environ["PYTHONPATH"]])
    run = scrapy("wrap", "-s", "A=1", "greet", "x", "-s", "B=2", "y", env={"PYTHONPATH": path})
    assert (run.code, run.out) == (3, "1 2 x y\n")

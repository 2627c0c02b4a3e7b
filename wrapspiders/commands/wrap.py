"""The `scrapy wrap` command, which hands over to the module that is named like the sub-command.

Such a module has a docstring, which is its help, `add_arguments(parser)`, and `run(args, settings)`,
which returns the exit code or `None`. Every `scrapy` command imports this file, so it imports nothing
that Scrapy has not imported already.
"""

import argparse
import io
import os
import pkgutil
import sys
from collections.abc import Iterable
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from wrapspiders import commands


class Command(ScrapyCommand):
    requires_crawler_process = False

    def syntax(self) -> str:
        return "<sub-command> [options]"

    def short_desc(self) -> str:
        return "Learn, run, check and repair wrappers"

    def complete_argument(self, args: list[str]) -> Iterable[str]:
        return () if args else _names()

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        # Scrapy's parser lets unknown options pass, so the sub-command's own parser gets all the words.
        super().add_options(parser)
        parser.allow_abbrev = False
        parser.add_argument("-h", "--help", action="store_true")
        parser.add_argument("words", nargs=argparse.REMAINDER)

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        parser = _Parser(prog="scrapy wrap")
        if args:
            parser.error(f"unrecognized arguments: {' '.join(args)}")
        if not opts.words:
            print(self._overview())
            sys.exit(0)
        name, *words = opts.words
        if name not in _names():
            parser.error(f"no sub-command {name!r}; there are {', '.join(_names())}")
        self._module = _module(name)
        parser = _Parser(
            prog=f"scrapy wrap {name}",
            description=self._module.__doc__,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        self._module.add_arguments(parser)
        super().add_options(parser)
        parser.parse_intermixed_args(["--help"] if opts.help else words, opts)
        try:
            super().process_options(args, opts)
        except UsageError as error:
            parser.error(str(error))
        for name, value in vars(opts).items():
            if self.settings is not None and name.startswith("WRAP_") and value is not None:
                self.settings.set(name, value, "cmdline")
        # Outside a project, crawls run with our own settings, and the store keeps their state by that name.
        if self.settings is not None and not os.environ.get("SCRAPY_SETTINGS_MODULE"):
            from wrapspiders.settings import BOT_NAME

            self.settings.set("BOT_NAME", BOT_NAME, "command")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from wrappers.errors import WrapperError

        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack a page's characters
        try:
            self.exitcode = self._module.run(opts, self.settings) or 0
            sys.stdout.flush()
        except BrokenPipeError:
            # The reader, such as `head`, has had enough. Python flushes once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except KeyboardInterrupt:
            self.exitcode = 130
        except WrapperError as error:
            self._fail(str(error))
        except OSError as error:
            self._fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))

    def _fail(self, message: str) -> None:
        _print_error(message)
        self.exitcode = 1

    def _overview(self) -> str:
        lines = [f"  {name:<10}{str(_module(name).__doc__).splitlines()[0]}" for name in _names()]
        more = 'Use "scrapy wrap <sub-command> --help" to see its options.'
        return "\n".join([f"usage: scrapy wrap {self.syntax()}", "", *lines, "", more])


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        _print_error(f"{message} (see {self.prog} --help)")
        sys.exit(2)


def _print_error(message: str) -> None:
    from wrapspiders.safety.text import one_line

    print(f"error: {one_line(message)}", file=sys.stderr)


def _names() -> list[str]:
    modules = pkgutil.iter_modules(commands.__path__)
    return sorted(module.name for module in modules if not module.ispkg and module.name != "wrap")


def _module(name: str) -> ModuleType:
    return import_module(f"{commands.__name__}.{name}")

"""The wrapper that a command's argument stands for."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from scrapy.settings import Settings

from wrapspiders.commands.support.terminal import remark
from wrapspiders.registry import Registry

if TYPE_CHECKING:
    from wrappers import Wrapper


def add_wrapper_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("wrapper", metavar="WRAPPER", help="a file, package:path, or a name in WRAP_WRAPPERS")
    add_original_argument(parser)


def add_original_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--original", action="store_true", help="use the file, even if it has been repaired")


def chosen_wrapper(args: argparse.Namespace, settings: Settings) -> Wrapper:
    original = Registry.from_settings(settings).get(args.wrapper).wrapper
    if args.original:
        return original
    from wrapspiders.store.versions import current_wrapper

    current = current_wrapper(settings, args.wrapper)
    if current.layouts != original.layouts:
        remark(f"This is the repaired version of {args.wrapper} from the store; --original uses the file.")
    return current

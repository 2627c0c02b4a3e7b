"""What a spider's own code says: whether it has changed, and which texts are its constants."""

import ast
import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from importlib.util import resolve_name
from types import ModuleType

from scrapy import Spider

_LIBRARIES = frozenset({"builtins", "scrapy", "wrappers", "wrapspiders", *sys.stdlib_module_names})


@dataclass(frozen=True)
class SpiderCode:
    digest: str  # the same after a change of comments or formatting
    constants: frozenset[str]


def code_of(spider: Spider) -> SpiderCode:
    """The modules of the spider's classes and page objects, and those of their packages that they import."""
    discovered = tuple(f"{name}." for name in map(str, spider.settings.getlist("SCRAPY_POET_DISCOVER")))
    waiting = [ancestor.__module__ for ancestor in type(spider).__mro__]
    waiting += [name for name in list(sys.modules) if f"{name}.".startswith(discovered)]
    packages = {name.partition(".")[0] for name in waiting} - _LIBRARIES
    trees: dict[str, ast.Module] = {}
    while waiting:
        name = waiting.pop()
        if name not in trees and name.partition(".")[0] in packages and name in sys.modules:
            trees[name] = _tree(sys.modules[name])
            waiting += _imported(trees[name], sys.modules[name])
    nodes = (node for tree in trees.values() for node in ast.walk(tree))
    constants = [node.value for node in nodes if isinstance(node, ast.Constant)] + [*vars(spider).values()]
    return SpiderCode(
        sha256("\0".join(ast.unparse(trees[name]) for name in sorted(trees)).encode()).hexdigest(),
        frozenset(str(one) for one in constants if isinstance(one, str | int | float)),
    )


def _tree(module: ModuleType) -> ast.Module:
    with suppress(OSError, TypeError):  # an empty module has no source
        return ast.parse(inspect.getsource(module))
    return ast.parse("")


def _imported(tree: ast.Module, module: ModuleType) -> Iterator[str]:
    """Not what functions import, which may or may not be loaded yet."""
    for node in tree.body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            home = resolve_name("." * node.level + (node.module or ""), module.__package__)
            yield from (home, *(f"{home}.{alias.name}" for alias in node.names))

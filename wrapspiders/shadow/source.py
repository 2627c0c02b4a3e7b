"""What a spider's own code says: whether it has changed, and which texts are its constants."""

import ast
import inspect
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from importlib.util import resolve_name
from types import ModuleType
from typing import Any

from scrapy import Spider

_LIBRARIES = frozenset({"builtins", "scrapy", "wrappers", "wrapspiders", *sys.stdlib_module_names})
_CLOCK = re.compile(r"[\w.(]*\b(?:today|now|utcnow|time\.strftime)\(")


@dataclass(frozen=True)
class SpiderCode:
    digest: str  # the same after a change of comments or formatting
    constants: frozenset[str]
    fixed: Mapping[str, Any] = field(default_factory=dict)  # by field, the one value that it is ever given
    clocked: frozenset[str] = frozenset()  # the fields that are only ever given the time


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
    sole = _sole_bindings(trees.values())
    return SpiderCode(
        sha256("\0".join(ast.unparse(trees[name]) for name in sorted(trees)).encode()).hexdigest(),
        frozenset(str(one) for one in constants if isinstance(one, str | int | float)),
        {name: value for name, node in sole.items() if (value := _fixed(node, spider)) is not None},
        frozenset(
            name
            for name, node in sole.items()
            if isinstance(node, ast.Call) and _CLOCK.match(ast.unparse(node))
        ),
    )


def _sole_bindings(trees: Iterable[ast.Module]) -> dict[str, ast.AST]:
    """For each name that could be a field's, the expression that it is given, if there is just one."""
    found: defaultdict[str, dict[str, ast.AST]] = defaultdict(dict)
    for tree in trees:
        for name, node in _bindings(tree, False):
            found[name][ast.dump(node)] = node
    return {name: node for name, nodes in found.items() if len(nodes) == 1 for node in nodes.values()}


def _bindings(node: ast.AST, is_conditional: bool) -> Iterator[tuple[str, ast.AST]]:
    """A statement that may not run for each item stands for itself, which is no fixed value."""
    match node:
        case ast.Dict(keys, values):
            pairs = zip(keys, values, strict=True)
            yield from ((str(key.value), value) for key, value in pairs if isinstance(key, ast.Constant))
        case ast.keyword(str(name), value) | ast.AnnAssign(ast.Name(name), _, ast.Constant() as value):
            yield name, value
        case ast.Assign(
            [ast.Subscript(_, ast.Constant(str(name))) | ast.Attribute(_, name)], value
        ) | ast.Call(ast.Attribute(_, "add_value" | "replace_value"), [ast.Constant(str(name)), value]) if (
            not ast.unparse(node).startswith("self.")
        ):
            yield name, node if is_conditional else value
        case ast.Call(ast.Attribute(_, method), [ast.Constant(str(name)), _, *_]) if method != "get":
            yield name, node
    is_conditional |= isinstance(node, ast.If | ast.Try | ast.Match)
    for child in ast.iter_child_nodes(node):
        yield from _bindings(child, is_conditional)


def _fixed(node: ast.AST, spider: Spider) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Attribute(ast.Name("self"), name):  # a property of the spider's is not run
            return inspect.getattr_static(spider, name, None)
        case ast.Name(name) if name.isupper():
            return getattr(sys.modules.get(type(spider).__module__), name, None)
    return None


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

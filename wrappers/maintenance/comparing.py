"""How the rules of two versions of a wrapper differ."""

from wrappers.rules.describing import rule_lines
from wrappers.rules.wrapper import Wrapper


def rules_by_field(wrapper: Wrapper) -> dict[str, list[str]]:
    return rule_lines(wrapper.layouts, wrapper.classes)


def rule_changes(old: Wrapper, new: Wrapper) -> dict[str, tuple[list[str], list[str]]]:
    """The lines before and after, of each field whose rules differ."""
    before, after = rules_by_field(old), rules_by_field(new)
    sides = {name: (before.get(name, []), after.get(name, [])) for name in before | after}
    return {name: (one, other) for name, (one, other) in sides.items() if one != other}

"""The signs against a value that stands above a group of records, where no record's stretch shows it."""

from collections.abc import Iterator

from wrappers.html.tree import Tree
from wrappers.profile.additions import addition_signs, with_common_additions
from wrappers.profile.model import Field
from wrappers.profile.neighbourhood import Neighbourhood, Sign, Topic, quote
from wrappers.profile.observing import Observation
from wrappers.text.shapes import sort_of

_ALIKE = 0.5


def heading_signs(field: Field, seen: Observation, tree: Tree) -> Iterator[Sign]:
    """A heading has gained words, or one is passed over, so that its records take the one before."""
    additions: list[Sign] = []
    count = 0
    for gap, heading in seen.headings(field.name):
        between = Neighbourhood(tree, gap, {field.path: heading} if heading else {})
        if field.path in between.starts:
            additions += addition_signs(field, between)
            count += 1
        elif gap[0] and not heading:
            for text in between.texts(gap[0]):
                if _is_like(field, text.words):
                    doubt = f"no heading {quote(text.words)}, though it stands between the records"
                    yield Sign(field, Topic.PASSED, between.sort(text.holder), doubt, other=text.words)
    yield from with_common_additions(additions, count)


def _is_like(field: Field, words: str) -> bool:
    return sort_of(words) == field.sort if field.sort else field.values.likeness(words) > _ALIKE

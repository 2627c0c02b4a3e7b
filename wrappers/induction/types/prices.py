"""A currency is read from its record's price, by the same rules: a sign alone stands all over a page."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from msgspec import structs

from wrappers.examples import FieldLabels
from wrappers.pages import Page
from wrappers.profile.model import Profile
from wrappers.profile.observing import values_of
from wrappers.rules.catalog import Group, Value, with_nodes
from wrappers.rules.typed import field_nodes
from wrappers.rules.wrapper import Wrapper
from wrappers.types.currencies import SHARED_SIGNS, SIGNS, signs_in


def price_showing(wrapper: Wrapper, currency: str, labels: FieldLabels) -> str:
    """The first field beside a currency whose texts show each of its labels; empty if there is none."""
    texts = {page: wrapper.texts(page) for _, page in labels[currency]}
    for name, (path, node) in field_nodes(wrapper.layouts).items():
        if _are_siblings(name, currency) and isinstance(node, Value) and texts:
            shown = {page: values_of(records, path) for page, records in texts.items()}
            if all(_shows(shown[page], str(label), page) for label, page in labels[currency]):
                return name
    return ""


def prices_of(wrapper: Wrapper) -> dict[str, str]:
    """For each currency that has the rules of a field beside it, that field."""
    nodes = {name: node for name, (_, node) in field_nodes(wrapper.layouts).items()}
    currencies = [name for name in nodes if wrapper.type_of(name) == "currency"]
    return {
        currency: name
        for currency in currencies
        for name in nodes
        if name not in currencies and _are_siblings(name, currency) and nodes[name] == nodes[currency]
    }


def with_currency(wrapper: Wrapper, currency: str, price: str, order: Sequence[str]) -> Wrapper:
    """The wrapper with one more field, which has the price's rules. `order` lists the fields' names."""
    path = field_nodes(wrapper.layouts)[price][0]
    own = (*path[:-1], currency.rpartition(".")[2])

    def changed(at: tuple[str, ...], node: Any) -> Any:
        if not (at == path[:-1] and isinstance(node, Group) and (rules := dict(node.fields).get(path[-1]))):
            return node
        fields = [*node.fields, (own[-1], rules)]
        return replace(
            node, fields=tuple(sorted(fields, key=lambda one: order.index(".".join((*at, one[0])))))
        )

    extended = replace(wrapper, layouts=tuple(with_nodes(layout, changed) for layout in wrapper.layouts))
    if not wrapper.profile:
        return extended
    profile = Profile.of(wrapper)
    copies = [structs.replace(field, path=own) for field in profile.fields if field.path == path]
    return structs.replace(profile, fields=(*profile.fields, *copies)).attached_to(extended)


def _are_siblings(one: str, other: str) -> bool:
    return one.rpartition(".")[0] == other.rpartition(".")[0]


def _shows(prices: Sequence[str], label: str, page: Page) -> bool:
    """A code that the page states says more than a sign that several currencies share."""
    signs = {sign for price in prices if len(price) < 60 for sign in signs_in(price)}
    codes = {SIGNS.get(sign) for sign in signs}
    if label not in page.text:
        codes |= {code for sign in signs for code in SHARED_SIGNS.get(sign, "").split()}
    return label in {*prices, *signs, *codes}

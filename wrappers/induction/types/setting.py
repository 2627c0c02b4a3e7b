"""Give types to the fields of a finished wrapper."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import islice

from msgspec import structs

from wrappers.errors import LearningError, WrapperError
from wrappers.examples import FieldLabels
from wrappers.html.syntax import TAG
from wrappers.html.tags import is_json
from wrappers.induction.types.clutter import without_clutter
from wrappers.induction.types.formats import Evidence, with_format
from wrappers.pages import Page, PageLike, as_page
from wrappers.profile.building import fault_shares
from wrappers.profile.checking import Kind
from wrappers.profile.model import Profile
from wrappers.profile.observing import values_of
from wrappers.profile.parsing import parsing_faults
from wrappers.rules.typed import field_nodes, misfit
from wrappers.rules.wrapper import Wrapper
from wrappers.types.model import LONG_TYPES, PARSED_TYPES, FieldType, TypeLike, as_type

_MOST_PAGES = 60
_JSON_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_BARE_END = re.compile(r"\s*+[,}\]]")
_RAISED_CENTS = re.compile(rf"\d(?>\s*+{TAG}){{1,4}}+\s*+\d\d(?:&\w+;|[^\w<]){{0,4}}(?:<|\Z)")


def set_types(
    wrapper: Wrapper,
    types: Mapping[str, TypeLike],
    pages: Iterable[PageLike] = (),
    labels: FieldLabels | None = None,
) -> Wrapper:
    """The wrapper with these types, and its others as they are. `text` takes a type off.

    Formats are worked out from the pages or, without any, from the values that the wrapper remembers. Raises
    OpenFormatError where those leave one open, and LearningError if none of a field's texts parses.
    """
    kinds = {name: as_type(given, name) for name, given in types.items()}
    nodes = field_nodes(wrapper.layouts)
    require_fields(kinds, nodes)
    shown = own_pages(wrapper, pages)
    for name, kind in kinds.items():
        if kind.name != "text" and (reason := misfit(kind, nodes[name][1])):
            raise WrapperError(f"{name}: {reason}")
    unlabelled = [name for name in kinds if kinds[name].name in LONG_TYPES and not (labels or {}).get(name)]
    wrapper = without_clutter(wrapper, dict.fromkeys(unlabelled, ()), shown)
    for name, kind in kinds.items():
        if kind.name == "number" and _may_have_raised_cents(wrapper, name, shown):
            kind = replace(kind, cents=True)
        if kind.name not in ("text", *LONG_TYPES):
            evidence = evidence_for(replace(wrapper, types={name: kind}), name, shown, labels)
            kinds[name] = kind = with_format(kind, evidence)
            if kind.name in ("number", "date") and evidence.sample and not evidence.parsed(kind):
                raise LearningError(
                    f"{name}: {evidence.sample[0][0][:80]!r} is not a {kind}, nor are its other values"
                )
    kinds = {**wrapper.types, **kinds}
    typed = replace(
        wrapper, types={name: kinds[name] for name in nodes if kinds.get(name, FieldType()).name != "text"}
    )
    return _with_usual_failures(typed, shown)


def own_pages(wrapper: Wrapper, pages: Iterable[PageLike]) -> list[Page]:
    """The first of the pages that give records."""
    return list(islice((page for page in map(as_page, pages) if wrapper.texts(page)), _MOST_PAGES))


def require_fields(names: Iterable[str], known: Iterable[str]) -> None:
    fields = list(known)
    for name in names:
        if name not in fields:
            close = get_close_matches(str(name), fields, 1)
            hint = f"did you mean {close[0]}?" if close else f"it has {', '.join(fields)}"
            raise WrapperError(f"the wrapper has no field {name!r}; {hint}")


def evidence_for(
    wrapper: Wrapper, name: str, pages: Sequence[Page], labels: FieldLabels | None = None
) -> Evidence:
    """A field's texts on the pages, as its type reads them; without any, those that the profile remembers."""
    path, _ = field_nodes(wrapper.layouts)[name]
    texts = [(text, page) for page in pages for text in values_of(wrapper.converter.sources(page), path)]
    if not texts and not pages:
        known = (field.known for field in Profile.of(wrapper).fields if field.path == path)
        texts = [(text, page) for page in [Page("")] for values in next(known, ()) for text in values]
    return Evidence(name, texts, [one for one in (labels or {}).get(name, ()) if one[1] in pages])


def with_json_numbers(wrapper: Wrapper, pages: Iterable[PageLike]) -> Wrapper:
    """The wrapper with the type `number` for each untyped field that is a bare number in JSON pages."""
    return set_types(wrapper, json_numbers(wrapper, shown := own_pages(wrapper, pages)), shown)


def json_numbers(wrapper: Wrapper, pages: Sequence[Page]) -> dict[str, FieldType]:
    located = [
        (page.text, wrapper.locate(page)) for page in pages[:10] if not page.plain and is_json(page.text)
    ]
    numbers = {}
    for name, (path, node) in field_nodes(wrapper.layouts).items():
        if name in wrapper.types or misfit(FieldType("number"), node):
            continue
        is_bare = [
            _JSON_NUMBER.fullmatch(value)
            and text[value.start - 1] != '"'
            and _BARE_END.match(text, value.end)
            for text, records in located
            for value in values_of(records, path)
        ]
        if is_bare and all(is_bare):
            numbers[name] = FieldType("number", decimal=".")
    return numbers


def _may_have_raised_cents(wrapper: Wrapper, name: str, pages: Sequence[Page]) -> bool:
    """Without pages, 1950 may be `19<sup>50</sup>`."""
    if not pages:
        texts = [text for text, _ in evidence_for(wrapper, name, ()).texts]
        return all(
            re.search(r"\d ?\d\d\D*$", text) and not re.search(r"\d[.,]\d\d?\D*$", text) for text in texts
        )
    path, _ = field_nodes(wrapper.layouts)[name]
    return any(
        _RAISED_CENTS.search(page.text, value.start, value.end)
        for page in pages
        for value in values_of(wrapper.locate(page), path)
    )


def _with_usual_failures(wrapper: Wrapper, pages: Sequence[Page]) -> Wrapper:
    """The wrapper, whose profile knows on what share of healthy pages a field's text does not parse."""
    if not (wrapper.profile and pages and any(kind.name in PARSED_TYPES for kind in wrapper.types.values())):
        return wrapper
    failing = []
    for page in pages:
        texts = wrapper.converter.sources(page)
        unparsed = wrapper.converter.convert(wrapper.converter.sources(page), page)
        failing.append(parsing_faults(wrapper.converter, texts, unparsed, page))
    profile, fields = Profile.of(wrapper), []
    for field in profile.fields:
        faults = {kind: share for kind, share in field.faults.items() if kind != Kind.UNPARSED}
        shares = {
            kind: share for kind, share in fault_shares(field, failing).items() if kind == Kind.UNPARSED
        }
        fields.append(structs.replace(field, faults=faults | shares))
    return structs.replace(profile, fields=tuple(fields)).attached_to(wrapper)

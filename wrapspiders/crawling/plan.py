"""Which wrappers a crawl runs, where their pages are, and how their records become items."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from wrappers import Wrapper
from wrappers.errors import WrapperError
from wrappers.examples import Record
from wrappers.upkeep import known_urls
from wrappers.urls import address_shape, site_of
from wrapspiders.registry import Reference, Registry


class Plan:
    """`entries` name the wrappers that are tried on every page; `details`, those that records link to."""

    def __init__(
        self, registry: Registry, references: Sequence[Reference], merge: str | None, unique: Sequence[str]
    ) -> None:
        if not references:
            raise WrapperError("name a wrapper with -a wrapper=FILE; `scrapy wrap learn` makes one")
        sources = [registry.get(reference) for reference in references]
        self.references = {source.name: given for source, given in zip(sources, references, strict=True)}
        if len(self.references) < len(references):
            raise WrapperError("two wrappers have the same name; rename one of the files")
        self._wrappers = {source.name: source.wrapper for source in sources}
        fields = list(dict.fromkeys(field for source in sources for field in source.wrapper.field_names))
        for field in filter(None, [merge, *unique]):
            if field not in fields:
                raise WrapperError(f"no field {field!r}; there are {', '.join(fields)}")
        self.columns = [*fields, "page", "wrapper"] if len(sources) > 1 else [*fields, "page"]
        self.entries = self._linking(merge) if merge else list(self._wrappers)
        self.details = [name for name in self._wrappers if name not in self.entries]
        if merge and not self.details:
            raise WrapperError("merge needs the wrapper of the linked pages too: -a wrapper=LIST,DETAIL")
        self._unique = unique
        self._by_site: dict[str, list[str]] | None = None
        self._singles = [self._wrappers[name] for name in self.entries if not self._wrappers[name].is_list]
        self.has_lists = len(self._singles) < len(self.entries)
        self._naming_keys = {"id"}.union(*map(_query_keys, self._singles))

    def keep_apart(self) -> None:
        """From now on, try each wrapper only on the sites whose pages it was learned from."""
        self._by_site = {}
        for name in self.entries:
            if not (sites := set(map(site_of, known_urls(self._wrappers[name]))) - {""}):
                raise WrapperError(
                    f"nothing says which site {name} is for; learn it from URLs, not from files"
                )
            for site in sites:
                self._by_site.setdefault(site, []).append(name)

    def entries_at(self, url: str) -> list[str]:
        return self.entries if self._by_site is None else self._by_site.get(site_of(url), [])

    def claims(self, url: str) -> bool:
        return any(self._wrappers[name].claims(url) for name in self.entries_at(url))

    def leads_to_item(self, url: str) -> bool:
        """Whether an address is like those of the pages that are one record each."""
        return any(wrapper.claims(url) for wrapper in self._singles)

    def names_item(self, keys: Collection[str]) -> bool:
        """Whether a query with these keys says which item a page shows."""
        return not self._naming_keys.isdisjoint(keys)

    def unique_key(self, record: Record) -> str | None:
        has_key = self._unique and all(field in record for field in self._unique)
        return repr([record[field] for field in self._unique]) if has_key else None

    def item(self, name: str, record: Record, url: str) -> Record:
        record.setdefault("page", url)
        if len(self._wrappers) > 1:
            record.setdefault("wrapper", name)
        return record

    def _linking(self, field: str) -> list[str]:
        linking = [name for name, wrapper in self._wrappers.items() if field in wrapper.field_names]
        lists = [name for name in linking if self._wrappers[name].is_list]
        return lists if 0 < len(lists) < len(self._wrappers) else linking[:1]


def _query_keys(wrapper: Wrapper) -> set[str]:
    return {key for address in (*wrapper.urls, *known_urls(wrapper)) for key in address_shape(address).keys}

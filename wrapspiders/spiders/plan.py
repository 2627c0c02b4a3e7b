"""Which wrappers a crawl runs, and how their records become items."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from wrappers.errors import WrapperError
from wrappers.examples import Record
from wrapspiders.registry import Reference, Registry
from wrapspiders.spiders.links import Recent

if TYPE_CHECKING:
    from wrapspiders.output.jobdir import Firsts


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
        self.exported_keys: set[str] = set()
        self.worker: Firsts | None = None
        self._unique = unique
        self._lists = Recent()

    def claims(self, url: str) -> bool:
        return any(self._wrappers[name].claims(url) for name in self.entries)

    def is_repeat(self, name: str, records: list[Record], url: str) -> bool:
        """A list often has several addresses, such as `/` and `/page/1`."""
        if len(records) < 2:
            return False
        content = f"list {name} {records!r}"
        return not (self._is_first(content, url) and self._lists.add(content))

    def item(self, name: str, record: Record, url: str, linked_from: str = "") -> Iterator[Record]:
        """The record with its origin, unless an earlier item had the same `unique` fields."""
        if self._unique and all(field in record for field in self._unique):
            key = repr([record[field] for field in self._unique])
            if key in self.exported_keys or not self._is_first(key, f"{url} {linked_from}"):
                return
            self.exported_keys.add(key)
        record.setdefault("page", url)
        if len(self._wrappers) > 1:
            record.setdefault("wrapper", name)
        yield record

    def _is_first(self, thing: str, origin: str) -> bool:
        """Ask before remembering: this worker may yet have to redo the page that was first."""
        return self.worker is None or self.worker.is_first(thing, origin)

    def _linking(self, field: str) -> list[str]:
        linking = [name for name, wrapper in self._wrappers.items() if field in wrapper.field_names]
        lists = [name for name in linking if self._wrappers[name].is_list]
        return lists if 0 < len(lists) < len(self._wrappers) else linking[:1]

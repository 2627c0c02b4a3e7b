"""Leave adverts, share boxes and related links out of a wrapper's long values."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from wrappers.pages import Page
from wrappers.profile.building import with_profile
from wrappers.profile.model import Profile
from wrappers.rules.catalog import Value, with_values
from wrappers.rules.wrapper import Wrapper


def without_clutter(wrapper: Wrapper, names: Collection[str], pages: Sequence[Page]) -> Wrapper:
    """The wrapper whose fields of these names leave out what calls itself so."""
    if not names:
        return wrapper

    def tidied(name: str, value: Value) -> Value:
        return replace(value, tidy=True) if name in names and not value.whisk else value

    tidy = replace(wrapper, layouts=tuple(with_values(layout, tidied) for layout in wrapper.layouts))
    if not wrapper.profile:
        return tidy
    is_changed = any(tidy.texts(page) != wrapper.texts(page) for page in pages)
    return with_profile(tidy, pages) if is_changed else Profile.of(wrapper).attached_to(tidy)

"""Run learned wrappers in Scrapy."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wrapspiders.addon import Addon
    from wrapspiders.loader import WrapperLoader

__all__ = ["Addon", "WrapperLoader"]

_HOMES = {"Addon": "addon", "WrapperLoader": "loader"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # Every `scrapy` command imports this package, so it imports nothing until asked.
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

"""An item loader that starts with the values that a wrapper extracts."""

from wrapspiders.loader.loading import WrapperLoader

__all__ = ["WrapperLoader"]

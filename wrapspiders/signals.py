"""Signals to connect to with `crawler.signals.connect`."""

wrapper_broken = object()
"""A wrapper no longer fits its site, or the run is blocked or empty. Sends spider, name, cause, report."""

wrapper_repaired = object()
"""A new version of a wrapper is in use. Sends spider, name, wrapper, version."""

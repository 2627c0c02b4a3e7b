"""Unsupervised induction: a wrapper from pages without labels."""

from wrappers.matching.discovery.discovering import discover

__all__ = ["discover"]

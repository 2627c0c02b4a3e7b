"""Unsupervised induction: a wrapper from pages without labels."""

from wrappers.induction.discovery.discovering import discover

__all__ = ["discover"]

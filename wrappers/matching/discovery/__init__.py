"""Unsupervised induction: a wrapper from pages without labels."""

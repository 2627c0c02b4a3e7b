"""Grow relations from seed tuples, and answer questions, over an indexed corpus of pages."""

"""What `wrapspiders` uses of relations and questions, to feed them page by page."""

from wrappers.answering.questions import search_queries
from wrappers.relations.bootstrap import Bootstrap
from wrappers.relations.corpus import Corpus
from wrappers.relations.evidence import TRUSTED
from wrappers.relations.facts import Pattern, Relation, read_patterns
from wrappers.relations.tagging import ModelTagger
from wrappers.relations.task import Task
from wrappers.relations.tuples import Values, row_of

__all__ = [
    "TRUSTED",
    "Bootstrap",
    "Corpus",
    "ModelTagger",
    "Pattern",
    "Relation",
    "Task",
    "Values",
    "read_patterns",
    "row_of",
    "search_queries",
]

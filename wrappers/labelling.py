"""What `wrapspiders` uses of the learner, to place labels and to advise on the next."""

from wrappers.induction.document import COMMENT_NAME, Document
from wrappers.induction.labels.locating import Locator
from wrappers.induction.labels.ordering import in_page_order
from wrappers.induction.labels.spellings import Spellings
from wrappers.induction.labels.tree import Shape
from wrappers.induction.learn import induce, induce_typed
from wrappers.induction.suggestion import Doubt, Path, review
from wrappers.maintenance.revising import graft, revise, trusting
from wrappers.matching.adapting import Seeker
from wrappers.profile.outliers import another_record
from wrappers.rules.catalog import Group, Listing, Node
from wrappers.rules.located import Located
from wrappers.rules.typed import field_nodes
from wrappers.types.model import PARSED_TYPES

__all__ = [
    "COMMENT_NAME",
    "PARSED_TYPES",
    "Document",
    "Doubt",
    "Group",
    "Listing",
    "Located",
    "Locator",
    "Node",
    "Path",
    "Seeker",
    "Shape",
    "Spellings",
    "another_record",
    "field_nodes",
    "graft",
    "in_page_order",
    "induce",
    "induce_typed",
    "review",
    "revise",
    "trusting",
]

"""Learning a field's type: from its labels, and its format from the pages."""

"""Learning wrappers: from labelled pages, with advice on what to label, or from no labels."""

"""Learn wrappers from labelled pages, and advise on what to label next."""

"""The labeller: a local web page on which values are labelled by clicking."""

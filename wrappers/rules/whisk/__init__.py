"""WHISK rules: patterns over the text that a person sees, for where markup is no guide."""

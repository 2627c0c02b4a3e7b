"""Learn WHISK rules from labelled text.

From Soderland, "Learning Information Extraction Rules for Semi-Structured and Free Text" (1999). As there, a
rule grows from a seed instance, is anchored slot by slot, takes terms while they lower its Laplacian expected
error, and is pruned. Departures:

- Labels are values, not offsets, and all are given at the start; there is no parser and no active learning.
- The rules of a single slot do not each extract alone. They give points, fitted together, to the values that
  they find, so that weak signs add up and a rule may count against a value.
"""

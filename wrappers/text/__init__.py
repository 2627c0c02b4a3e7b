"""Text without markup: tokens, words, numbers, money and dates, the shapes of values."""

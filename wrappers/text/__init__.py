"""Text without markup: words, numbers, money and dates, the shapes of values."""

"""The stages of answering a question: reading it, finding passages, and finding phrases in those."""

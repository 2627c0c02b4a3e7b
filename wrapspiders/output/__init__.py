"""The end of a run, and its feeds: what is written, what is replaced, and what a job has delivered."""

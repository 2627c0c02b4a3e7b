"""Watch a spider that has selectors of its own, with a wrapper learned from its items."""

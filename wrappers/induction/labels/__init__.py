"""Labels: where each stands on its page, and the catalog tree that their shape implies."""

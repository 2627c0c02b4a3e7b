"""What a wrapper is: its catalog tree, its rule notation, its scanner and its file."""

"""STALKER's rules for one value: propose them, try them on the labels, and cover every label."""

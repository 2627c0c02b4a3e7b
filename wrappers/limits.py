"""The sizes past which input is refused. Below them, time and memory grow linearly."""

PAGE_CHARACTERS = 32_000_000
NESTING = 16
RULE_CHARACTERS = 4_000
WRAPPER_FILE_BYTES = 2_000_000
EXAMPLES = 5_000
ALTERNATIVES = 100
TEXT_RULES = 500

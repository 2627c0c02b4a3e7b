"""Name the pages that a site serves in place of its content."""

import re

from wrappers.html.tags import read_tags
from wrappers.html.text import visible_text
from wrappers.pages import Page

_SIGNS = {
    "block": r"access (?:is |has been )?denied|are you (?:a )?(?:human|robot)|not a robot|captcha"
    r"|verif\w+ (?:that )?you are (?:a )?human|^just a moment|attention required|checking your browser"
    r"|unusual traffic|too many requests|rate limit(?:ed| exceeded)|403 forbidden|pardon our interruption"
    r"|(?:been|request|access) blocked|robot check|zugriff verweigert|accès refusé|acceso denegado",
    "maintenance": r"(?:under(?:going)?|down for|closed for|scheduled|planned|site|en) maintenance"
    r"|maintenance (?:mode|in progress)|^maintenance$|(?:site|service) (?:is )?(?:temporarily )?unavailable"
    r"|be (?:right )?back (?:soon|shortly)|be right back|wartungsarbeiten|en mantenimiento",
    "login": r"(?:please|must|need to) (?:log|sign) ?in\b|session (?:has )?expired"
    r"|(?:log|sign) ?in (?:to (?:continue|view|see)|required)|^(?:log|sign) ?in\b",
    "not found": r"(?:page|product|item|file|404) not found|^not found|^404\b|error 404"
    r"|page (?:does not|doesn.t|no longer) exist|nicht gefunden|page introuvable",
    "error": r"internal server error|something went wrong|an error (?:has )?occurred",
}
_PATTERNS = {name: re.compile(signs, re.IGNORECASE) for name, signs in _SIGNS.items()}
_FURNITURE = frozenset({"nav", "header", "footer", "aside"})
_PASSWORD = re.compile(r"""type\s*=\s*["']?password""", re.IGNORECASE)
_READ, _HEADLINE, _ENOUGH = 300_000, 300, 5000  # characters of markup
_SHORT, _BARE = 500, 120  # characters of text


def name_obstacle(page: Page) -> str | None:
    """One of "block", "maintenance", "login", "not found" and "error"; None for a page that may be content.

    Any page may have a login box or mention an error, so only headlines count, unless it says little else.
    """
    main, said = _read(page.text)
    text = visible_text(main)
    for name, pattern in _PATTERNS.items():
        in_text = len(text) < _SHORT and (name in ("block", "maintenance") or len(text) < _BARE)
        if any(map(pattern.search, said)) or (in_text and pattern.search(text)):
            return name
    return (
        "login" if len(text) < _BARE and not any(map(str.isdigit, text)) and _PASSWORD.search(main) else None
    )


def _read(markup: str) -> tuple[str, list[str]]:
    """The start of a page's markup outside its menus, with enough text to call it long; and its headlines."""
    main: list[str] = []
    said: list[str] = []
    at = opened = shown = 0
    before = furniture = ""
    for start, end, name, closes in read_tags(markup, 0, min(len(markup), _READ)):
        if closes and name in ("title", "h1") and start - opened <= _HEADLINE and len(said) < 3:
            said.append(visible_text(markup[opened:start]))
        opened = end if name in ("title", "h1") else opened
        if not furniture and shown < _ENOUGH:
            main.append(markup[at:end])
            shown += len(markup[at:start].strip()) if before not in ("script", "style") else 0
        elif shown >= _ENOUGH and len(said) > 1:
            break
        if name in _FURNITURE and furniture in ("", name):
            main += [f"</{name}>"] if not (closes or furniture) else []
            furniture = "" if closes else name
        at, before = end, "" if closes else name
    return "".join(main) + ("" if furniture else markup[at : at + _ENOUGH]), said

"""Name the pages that a site serves in place of its content."""

import re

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
_HEADLINE = re.compile(r"<(?:title|h1)\b[^<>]*>((?s:.){0,300}?)</(?:title|h1)", re.IGNORECASE)
_FURNITURE = re.compile(r"<(nav|header|footer|aside)\b(?s:.*?)(?:</\1|\Z)", re.IGNORECASE)
_PASSWORD = re.compile(r"""type\s*=\s*["']?password""", re.IGNORECASE)
_READ = 300_000
_SHORT, _BARE = 500, 120  # characters of text


def name_obstacle(page: Page) -> str | None:
    """One of "block", "maintenance", "login", "not found" and "error"; None for a page that may be content.

    Any page may have a login box or mention an error, so only headlines count, unless it says little else.
    """
    markup = page.text[:_READ]
    main = _FURNITURE.sub("<", markup)
    text = visible_text(main)
    said = [visible_text(headline) for headline in _HEADLINE.findall(markup)[:3]]
    for name, pattern in _PATTERNS.items():
        in_text = len(text) < _SHORT and (name in ("block", "maintenance") or len(text) < _BARE)
        if any(map(pattern.search, said)) or (in_text and pattern.search(text)):
            return name
    return (
        "login" if len(text) < _BARE and not any(map(str.isdigit, text)) and _PASSWORD.search(main) else None
    )

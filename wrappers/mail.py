"""An e-mail as its reader sees it: the headers and the body, without their transfer encodings."""

from email import message_from_bytes, policy

from w3lib.encoding import html_to_unicode

from wrappers.pages import Page
from wrappers.rules.whisk.prose import Prose

_SHOWN_HEADERS = ("From", "To", "Cc", "Date", "Subject")


def mail_text(raw: bytes) -> str:
    """Attachments are left out. An HTML body counts only where there is no plain one."""
    message = message_from_bytes(raw, policy=policy.default)
    headers = "".join(f"{name}: {message[name]}\n" for name in _SHOWN_HEADERS if name in message)
    if (part := message.get_body(("plain", "html"))) is None:
        return headers
    content = part.get_payload(decode=True)
    assert isinstance(content, bytes)
    body = html_to_unicode(f"charset={part.get_content_charset('utf-8')}", content)[1]
    if part.get_content_subtype() == "html":
        body = Prose(Page(body), 0, len(body)).text.strip()
    return f"{headers}\n{body}"

"""An e-mail as its reader sees it: the main headers and the body, without their transfer encodings."""

from email import message_from_bytes, policy
from html import escape

from w3lib.encoding import html_to_unicode

MAIL_TYPE = "message/rfc822"
_SHOWN_HEADERS = ("From", "To", "Cc", "Date", "Subject")


def read_mail(raw: bytes) -> tuple[str, bool]:
    """The text, and whether it is plain: an HTML body counts where there is no other. Attachments do not."""
    message = message_from_bytes(raw, policy=policy.default)
    headers = "".join(f"{name}: {message[name]}\n" for name in _SHOWN_HEADERS if name in message)
    part = message.get_body(("plain", "html"))
    if part is None or not isinstance(content := part.get_payload(decode=True), bytes):
        return headers, True
    body = html_to_unicode(f"charset={part.get_content_charset('utf-8')}", content)[1]
    if part.get_content_subtype() == "html":
        return f"<pre>{escape(headers, quote=False)}\n</pre>{body}", False
    return f"{headers}\n{body}", True

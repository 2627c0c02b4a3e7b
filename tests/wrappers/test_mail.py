from email.message import EmailMessage

import pytest
from scrapy.http import Response

import wrappers
from wrappers.pages import as_page


def mail(body, **encoding):
    message = EmailMessage()
    message["Subject"], message["Received"] = "Your café order", "from a relay"
    message.set_content(body, **encoding)
    message.add_attachment(b"Total: 1", maintype="application", subtype="pdf")
    return message.as_bytes()


@pytest.mark.parametrize("cte", ["8bit", "base64", "quoted-printable"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
def test_a_mail_is_its_headers_and_decoded_body(cte, charset):
    page = wrappers.Page.from_bytes(
        mail("Total: £5", cte=cte, charset=charset), content_type="message/rfc822"
    )
    assert (page.text, page.plain) == ("Subject: Your café order\n\nTotal: £5\n", True)


def test_rules_from_a_plain_mail_read_an_html_mail():
    def page(raw):
        return as_page(
            Response("http://mail.example/1", body=raw, headers={"Content-Type": "message/rfc822"})
        )

    example = wrappers.Example(
        page(mail("Post: £1\nTotal: £5")), {"subject": "Your café order", "total": "5"}
    )
    html = page(mail("<p>Post: £2</p><p>Total: <b>&pound;9</b></p>", subtype="html"))
    assert wrappers.learn([example]).extract(html) == [{"subject": "Your café order", "total": "9"}]

"""No test can reach a server that no test has started."""

import _socket


def test_a_command_is_kept_from_a_server_that_the_fence_does_not_know(scrapy, site, strays):
    site.pages["/"] = "<p>A page"
    assert scrapy("fetch", "--nolog", site.url()).out.strip() == "<p>A page"
    unknown = _socket.socket()  # ours, but bound beneath the fence
    unknown.bind(("127.0.0.1", 0))
    scrapy("fetch", "-sRETRY_ENABLED=0", "http://{}:{}/".format(*unknown.getsockname()))
    assert set(strays.read_text().splitlines()) == {str(unknown.getsockname())}
    strays.unlink()
    unknown.close()

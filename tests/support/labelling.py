"""Run `scrapy wrap label`, and work it as a browser would."""

import json
import re
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit


class Labeller:
    def __init__(self, process):
        self.process = process
        self.greeting = ""
        while not (found := re.search(r"http://127\.0\.0\.1:\d+/\?token=(\S+)", self.greeting)):
            line = process.stdout.readline()
            assert line, process.stderr.read()
            self.greeting += line
        self.url, self.token = found[0], found[1]
        self.port = urlsplit(self.url).port

    def fetch(self, path, body=None, **headers):
        """The response, read already."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET" if body is None else "POST", path, body, named)
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def call(self, action, **arguments):
        return json.loads(self.fetch(f"/api/{action}", json.dumps(arguments), X_Token=self.token).body)


@contextmanager
def labeller(scrapy, *words):
    with scrapy.start("wrap", "-s", "DOWNLOAD_DELAY=0", "label", "--no-browser", *words) as process:
        try:
            yield Labeller(process)
        finally:
            process.kill()

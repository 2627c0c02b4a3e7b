"""Follow docs/tutorial.md: save its files, run its commands, and look for the output that it shows."""

import csv
import re
import shlex
import socket

from tests.support.running import ROOT
from wrapspiders.demo.catalogue import TEAS


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Reader:
    def __init__(self, scrapy):
        self.scrapy = scrapy
        self.shop = None
        self.output = ""

    def type(self, line):
        _, *words = shlex.split(line)
        if "--serve" in words:
            self.stop_shop()
            self.shop = self.scrapy.start(*words)
            assert "The shop is at" in self.shop.stdout.readline()
        else:
            quickly = ["-s", "DOWNLOAD_DELAY=0"]
            run = self.scrapy(*words, *quickly)
            assert run.code == 0, run.err
            self.output = run.out + run.err

    def stop_shop(self):
        if self.shop:
            self.shop.kill()
            self.shop.communicate()


def test_the_tutorial(scrapy, tmp_path):
    text = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8").replace("8321", str(free_port()))
    reader = Reader(scrapy)
    try:
        for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
            if language == "csv":
                (tmp_path / "teas.csv").write_text(block)
            elif language == "sh":
                for line in block.splitlines():
                    reader.type(line)
            else:
                assert block in reader.output
    finally:
        reader.stop_shop()
    for name in ("items.csv", "items-after.csv"):
        rows = csv.DictReader((tmp_path / name).read_text().splitlines())
        assert sorted((row["name"], row["price"], row["was"]) for row in rows) == sorted(
            (tea.name, tea.price, tea.was or "") for tea in TEAS
        )

"""docs/scrapyd.md, followed on a real Scrapyd."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from urllib.parse import parse_qsl

import pytest

from tests.support import own_spiders
from tests.support.atlases import CAPITALS, SEEDS, atlases, capitals_in
from tests.support.changing_shop import NEW, WITHOUT_PRICES, Shop, books, in_order
from tests.support.manual import examples
from tests.support.running import ROOT, ScrapyRunner, read_jsonl
from tests.support.servers import wait_until
from tests.support.site import Site
from tests.support.workers import Gate

BOOKS = 30


def deploy(folder, scrapyd, version):
    config = folder / "scrapy.cfg"
    config.write_text(
        config.read_text().replace("#url =", "url =").replace("http://localhost:6800/", scrapyd.url)
    )
    command = [sys.executable, "-m", "scrapyd_client.deploy", "--version", version]
    deployed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    assert json.loads(deployed.stdout)["status"] == "ok", deployed.stdout


class Operator:
    """Has made the project of the manual, and runs its nightly job."""

    def __init__(self, scrapy, scrapyd, shop, webhook):
        self.scrapyd, self.shop = scrapyd, shop
        assert scrapy("startproject", "shop").code == 0
        self.folder = scrapy.folder / "shop"
        settings, setup = examples("scrapyd.md", "python")
        with (self.folder / "shop/settings.py").open("a") as file:
            file.write(f"{settings}\nDOWNLOAD_DELAY = 0\nWRAP_WEBHOOK = {webhook!r}\n")
        (self.folder / "setup.py").write_text(setup)
        (self.folder / "shop/wrappers").mkdir()
        shop.learn().save(self.folder / "shop/wrappers/books.json")
        (self.folder / "shop/seeds").mkdir()
        (self.folder / "shop/seeds/capitals.csv").write_text(SEEDS)
        self.scrapy = ScrapyRunner(self.folder)

    def schedule(self):
        curl = examples("scrapyd.md", "sh")[0].splitlines()[1]
        assert curl.removeprefix("curl ") in examples("scrapyd.md", "crontab")[0]
        form = "&".join(shlex.split(curl.replace("https://shop.example/", self.shop.site.url()))[3::2])
        return self.scrapyd.call("schedule", *parse_qsl(form))["jobid"]

    def run_job(self):
        log = self.scrapyd.finish(self.schedule())
        assert "Traceback" not in log, log

    def table(self):
        return in_order(
            self.scrapy.wrap("query", "SELECT title, author, price, weight, isbn FROM books").records
        )


def morning_mail(folder):
    command = examples("scrapyd.md", "crontab")[0].splitlines()[1].split(maxsplit=5)[5]
    path = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"
    return subprocess.check_output(
        command, shell=True, cwd=folder, env=os.environ | {"PATH": path}, text=True
    )


@pytest.fixture
def webhook():
    with Site({"/hook": "thanks"}) as listening:
        yield listening


def test_a_project_lives_through_redesigns_unattended(scrapy, scrapyd, site, webhook, tmp_path):
    shop = Shop(site, BOOKS)
    operator = Operator(scrapy, scrapyd, shop, webhook.url("/hook"))
    deploy(operator.folder, scrapyd, "1")

    with atlases() as sites:
        arguments = {"seeds": "shop:seeds/capitals.csv", "start_urls": ",".join(map(Site.url, sites))}
        snowball = scrapyd.schedule("shop", "snowball", **arguments)
        operator.run_job()
        assert f"'item_scraped_count': {len(CAPITALS)}," in scrapyd.finish(snowball)
    shop.design, shop.size = NEW, BOOKS + 5
    operator.run_job()
    assert operator.table() == books(range(BOOKS + 5))
    operator.run_job()
    assert morning_mail(tmp_path) == ""

    deploy(operator.folder, scrapyd, "2")
    gate = Gate(site)
    jobs = [operator.schedule(), operator.schedule()]
    wait_until(lambda: len(gate.waiting) >= 2, "both jobs are running")
    gate.open()
    assert not any("ERROR" in scrapyd.finish(job) for job in jobs)

    shop.design = WITHOUT_PRICES
    operator.run_job()
    assert operator.table() == books(range(BOOKS + 5))
    assert "broken" in morning_mail(tmp_path)

    (operator.folder / "setup.py").write_text(examples("scrapyd.md", "python")[1].replace("*.json", "*.none"))
    shutil.rmtree(next(operator.folder.glob("*.egg-info")))
    deploy(operator.folder, scrapyd, "3")
    operator.run_job()

    status = operator.scrapy(*examples("scrapyd.md", "sh")[1].split()[1:])
    wrapper, relation = status.records[0]["wrappers"]
    assert {run["spider"] for run in relation["runs"]} != {run["spider"] for run in wrapper["runs"]}
    story = [("healthy", 1), ("repaired", 2), *[("healthy", 2)] * 3, ("broken", 2), ("broken", 2)]
    assert status.code == 1
    assert [(run["outcome"], run["version"]) for run in wrapper["runs"]] == story
    assert [run["records"] for run in wrapper["runs"]] == [BOOKS, *[BOOKS + 5] * 4, 0, 0]
    assert "WRAP_WRAPPERS" in wrapper["runs"][-1]["report"][0]
    posted = [json.loads(visit.body) for visit in webhook.visits]
    assert [(run["outcome"], run["version"]) for run in posted] == story


def test_wrapspiders_itself_deploys_and_runs_both_spiders(scrapyd, site, tmp_path):
    checkout = tmp_path / "checkout"
    for package in ("wrappers", "wrapspiders"):
        shutil.copytree(ROOT / package, checkout / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("scrapy.cfg", "setup.py", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, checkout)
    deploy(checkout, scrapyd, "1")
    Shop(site, BOOKS).learn().save(tmp_path / "books.json")
    (tmp_path / "seeds.csv").write_text(SEEDS)

    def schedule(spider, **arguments):
        feeds = json.dumps({str(tmp_path / f"{spider}.jsonl"): {"format": "jsonlines"}})
        return scrapyd.schedule("wrapspiders", spider, {"FEEDS": feeds, "DOWNLOAD_DELAY": 0}, **arguments)

    with atlases() as sites:
        urls = ",".join(map(Site.url, sites))
        jobs = [
            schedule("wrapper", wrapper=tmp_path / "books.json", start_urls=site.url(), max_depth=1),
            schedule("snowball", seeds=tmp_path / "seeds.csv", start_urls=urls, min_confidence=0.5),
        ]
        for log in map(scrapyd.finish, jobs):
            assert "ERROR" not in log, log
    assert len(read_jsonl(tmp_path / "wrapper.jsonl")) == BOOKS
    assert capitals_in(read_jsonl(tmp_path / "snowball.jsonl")) == sorted(CAPITALS.items())


def test_a_spider_in_an_egg_is_shadowed_until_its_code_changes(scrapy, scrapyd, site, tmp_path):
    package = scrapy.project(examples("shadow.md", "python")[0], books=own_spiders.BOOKS)
    with (tmp_path / "scrapy.cfg").open("a") as file:
        file.write("[deploy]\n#url = http://localhost:6800/\nproject = host\n")

    def run_job(version, design):
        deploy(tmp_path, scrapyd, version)
        own_spiders.stock(site, range(6), design)
        return scrapyd.finish(scrapyd.schedule("host", "books", {"WRAP_SHADOW_FILL": 1}, root=site.url()))

    assert "this first run sets the norm" in run_job("1", own_spiders.OLD)
    log = run_job("2", own_spiders.NEW)
    assert "'finish_reason': 'wrapper_broken'" in log and "values filled in: 6;" in log
    status = scrapy.wrap("status", "books.parse_book")
    assert status.code == 1 and 'response.css("p.amount::text")' in status.out

    (package / "spiders/books.py").write_text(own_spiders.BOOKS.replace("p.price", "p.amount"))
    log = run_job("3", own_spiders.NEW)
    assert "the spider's code has changed" in log and "ERROR" not in log

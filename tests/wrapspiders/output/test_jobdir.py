import csv
import gzip
import json
import resource
import signal
from xml.etree import ElementTree

import pytest

from tests.support.bookshop import book, frame, open_shop
from tests.support.changing_shop import NEW, Shop
from tests.support.running import read_jsonl
from tests.support.servers import wait_until
from tests.support.site import Reply
from tests.support.workers import Gate
from wrapspiders.output.files import FeedFile
from wrapspiders.output.jobdir import open_jobdir
from wrapspiders.store.frontier import Frontier

JOB = "-sJOBDIR=job", "-sCONCURRENT_REQUESTS=2"
TITLES = sorted(book(number)["title"] for number in range(24))


def titles(items):
    return sorted(item["title"] for item in items)


def kill_midway(scrapy, site, words, has_saved, after=12):
    gate = Gate(site, after)
    with scrapy.start(*words) as crawl:
        wait_until(lambda: gate.waiting and has_saved(), "the crawl has saved some items")
        crawl.send_signal(signal.SIGKILL)
        crawl.communicate()
    gate.open()


def has_lines(path):
    return lambda: path.exists() and path.read_text().count("\n") > 2


def test_a_killed_job_goes_on_in_every_format_and_a_finished_one_changes_nothing(
    scrapy, shop, words, tmp_path
):
    (tmp_path / "out.json").write_text("[]")
    words += (*JOB, *(f"-Oout.{suffix}" for suffix in ("jsonl", "csv", "json", "xml")))
    kill_midway(scrapy, shop, words, has_lines(tmp_path / "out.jsonl"))
    assert (tmp_path / "out.json").read_text() == "[]"
    for remark in ("The items are in", "had finished"):
        shop.visits.clear()
        run = scrapy(*words)
        assert run.code == 0 and remark in run.out, run.out + run.err
        assert titles(read_jsonl(tmp_path / "out.jsonl")) == TITLES
        assert titles(json.loads((tmp_path / "out.json").read_text())) == TITLES
        assert titles(csv.DictReader((tmp_path / "out.csv").read_text().splitlines())) == TITLES
        assert sorted(title.text for title in ElementTree.parse(tmp_path / "out.xml").iter("title")) == TITLES
    assert shop.paths == []
    (tmp_path / "other.jsonl").write_text("{}\n")
    scrapy(*words[:-4], "-O", "other.jsonl")
    assert (tmp_path / "other.jsonl").read_text() == "{}\n"


def test_a_killed_job_remembers_which_items_it_has_had(scrapy, shop, words, tmp_path):
    shop.pages["/book/23"] = shop.pages["/book/0"]
    words += (*JOB, "--unique", "title", "-o", "out.jsonl")
    kill_midway(scrapy, shop, words, has_lines(tmp_path / "out.jsonl"))
    scrapy(*words)
    assert titles(read_jsonl(tmp_path / "out.jsonl")) == [t for t in TITLES if t != book(23)["title"]]


def test_a_compressed_feed_is_redone_after_a_kill(scrapy, shop, words, tmp_path):
    plugins = ["scrapy.extensions.postprocessing.GzipPlugin"]
    feeds = {"out.gz": {"format": "jsonl", "mode": "append", "postprocessing": plugins}}
    words += (*JOB, "-s", f"FEEDS={json.dumps(feeds)}")
    kill_midway(scrapy, shop, words, (tmp_path / "out.gz").exists)
    assert scrapy(*words).code == 0
    assert titles(map(json.loads, gzip.decompress((tmp_path / "out.gz").read_bytes()).splitlines())) == TITLES


def test_pages_that_were_held_at_the_kill_come_once(scrapy, site, tmp_path):
    shop = Shop(site, 30)
    shop.learn().save(tmp_path / "books.json")
    shop.redesign_after(8, NEW)
    words = "wrap", "crawl", "books.json", site.url(), "-sDOWNLOAD_DELAY=0", *JOB, "-o", "out.jsonl"
    kill_midway(scrapy, site, words, has_lines(tmp_path / "out.jsonl"), after=15)
    run = scrapy(*words)
    pages = [item["page"] for item in read_jsonl(tmp_path / "out.jsonl")]
    assert run.code == 0 and len(pages) == len(set(pages)) == shop.size, run.out


def test_what_a_full_disk_did_not_take_comes_in_the_rerun(scrapy, words, tmp_path):
    full = scrapy(*words, *JOB, "-o", "/dev/full:jsonl")
    assert full.code == 1 and full.out.count("No space left") == 1 and not full.err
    assert scrapy(*words, *JOB, "-o", "out.jsonl").code == 0
    assert titles(read_jsonl(tmp_path / "out.jsonl")) == TITLES


def test_pages_that_were_lost_are_fetched_in_the_rerun(scrapy, shop, words, tmp_path):
    home, shop.pages["/"] = shop.pages["/"], Reply(status=503)
    assert scrapy(*words, *JOB, "-O", "out.jsonl").code == 1
    shop.pages["/"] = home
    assert scrapy(*words, *JOB, "-O", "out.jsonl").code == 0
    assert titles(read_jsonl(tmp_path / "out.jsonl")) == TITLES


@pytest.mark.parametrize(
    ("found", "left"), [(b"two\nthr", b""), (b"two\nthree\n", b""), (b"else\n", b"else\n")]
)
def test_a_checkpoint_that_was_cut_short_is_taken_back(tmp_path, monkeypatch, found, left):
    path, journal = tmp_path / "out.jsonl", open_jobdir(tmp_path / "job")
    with path.open("ab") as stream:
        journal.add(path, path, file := FeedFile(stream, pytest.fail), is_compressed=False)
        file.write(b"one\n")
        journal.commit(has_items=True)
        file.write(b"two\nthree\n")
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(journal.frontier, "commit", lambda: 1 / 0)
            patch.setattr(journal, "_take_back", lambda: None)  # as if killed
            journal.commit(has_items=True)
    journal.frontier.close()
    path.write_bytes(b"one\n" + found)
    open_jobdir(tmp_path / "job").frontier.close()
    assert path.read_bytes() == b"one\n" + left


def test_a_jobdir_that_cannot_be_resumed_is_refused(scrapy, words, tmp_path):
    (tmp_path / "old" / "requests.queue").mkdir(parents=True)
    assert "earlier release" in scrapy(*words, "-sJOBDIR=old").error
    running = open_jobdir(tmp_path / "job")
    assert "in use by another crawl" in scrapy(*words, *JOB).error
    running.frontier.close()


def test_a_full_temporary_folder_gets_one_error(scrapy, site, tmp_path):
    open_shop(site, tmp_path)
    site.pages["/"] = frame("".join(f'<a href="/{n}/{"x" * 1900}">.</a>' for n in range(7_000)))
    gate = Gate(site)
    with scrapy.start("wrap", "crawl", "books.json", site.url(), "-L", "ERROR") as crawl:
        wait_until(lambda: gate.waiting, "the crawl has started")
        resource.prlimit(crawl.pid, resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))
        gate.open()
        err = crawl.communicate(timeout=100)[1]
    assert crawl.returncode == 1 and "Traceback" not in err
    assert "error: the queue of requests could not be written to the temporary folder" in err


@pytest.mark.parametrize("is_durable", [False, True])
def test_requests_come_by_priority_and_then_in_order(tmp_path, is_durable):
    frontier = Frontier(tmp_path / "frontier.db" if is_durable else None)
    for number, priority in enumerate([0, 2, -1, 0, 2]):
        frontier.push("site", priority, b"", b"%d" % number)
    assert [frontier.pop("site")[1] for _ in range(3)] == [b"1", b"4", b"0"]
    frontier.push("site", 0, b"", b"5")
    assert [frontier.pop("site")[1] for _ in range(3)] == [b"3", b"5", b"2"]
    assert [frontier.first_note("item", note) for note in (b"a", b"b", b"a")] == [b"a"] * 3
    frontier.close()

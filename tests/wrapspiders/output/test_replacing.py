import os
import signal
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.running import read_jsonl
from tests.support.servers import wait_until
from tests.support.site import Reply
from tests.support.workers import Gate
from wrapspiders.output.files import is_stream

GOOD = '{"title": "The last good run"}\n'


@pytest.fixture
def good(tmp_path):
    (tmp_path / "books.jsonl").write_text(GOOD)
    return tmp_path / "books.jsonl"


@pytest.mark.parametrize("setting", ["WRAP_MODE=reapir", "DOWNLOAD_DELAY=slow", "FEED_EXPORT_ENCODING=utf9"])
def test_a_mistyped_setting_leaves_the_file_alone(scrapy, words, good, setting):
    run = scrapy(*words, "-O", good, "-s", setting)
    assert run.code == 1 and "Traceback" not in run.err
    assert good.read_text() == GOOD


def test_a_site_that_is_down_leaves_the_file_alone_and_no_draft(scrapy, shop, good, tmp_path):
    shop.pages["/"] = Reply(status=500)
    arguments = "-awrapper=books.json", f"-astart_urls={shop.url()}", "-sRETRY_ENABLED=False"
    run = scrapy(
        "crawl", "wrapper", *arguments, "-O", good, env={"SCRAPY_SETTINGS_MODULE": "wrapspiders.settings"}
    )
    assert run.code == 1 and "books.jsonl is as it was" in run.err
    assert good.read_text() == GOOD
    assert not list(tmp_path.glob("*.partial*"))


def test_an_interrupted_run_leaves_its_items_beside_the_file_or_in_a_new_one(
    scrapy, shop, words, good, tmp_path
):
    (tmp_path / "books.jsonl.partial").write_text("mine")
    gate = Gate(shop, after=8)
    with scrapy.start(*words, "-O", "books.jsonl", "-O", "new.jsonl", "-sCONCURRENT_REQUESTS=1") as crawl:
        wait_until(lambda: gate.waiting, "the crawl is under way")
        crawl.send_signal(signal.SIGTERM)
        gate.open()
        out = crawl.communicate(timeout=60)[0]
    assert crawl.returncode == 1 and "stopped early" in out.splitlines()[0]
    assert good.read_text() == GOOD and (tmp_path / "books.jsonl.partial").read_text() == "mine"
    assert "books.jsonl.partial-2" in out
    assert read_jsonl(tmp_path / "books.jsonl.partial-2") == read_jsonl(tmp_path / "new.jsonl") != []


def test_success_replaces_what_a_link_points_to_and_each_batch_and_feeds_a_pipe(
    scrapy, words, good, tmp_path
):
    good.chmod(0o640)
    (tmp_path / "latest.jsonl").symlink_to(good)
    (tmp_path / "part-1.jsonl").write_text(GOOD)
    (tmp_path / "torn.jsonl").write_text('{"title": "Am')
    os.mkfifo(tmp_path / "pipe.jsonl")
    feeds = """FEEDS={
        "part-%(batch_id)d.jsonl": {"format": "jsonl", "mode": "overwrite", "batch_item_count": 20},
        "torn.jsonl": {"format": "jsonl", "mode": "append"}
    }"""
    with ThreadPoolExecutor() as pool:
        piped = pool.submit(read_jsonl, tmp_path / "pipe.jsonl")
        run = scrapy(*words, "-O", "latest.jsonl", "-O", "pipe.jsonl", "-O", "/dev/stdout:jsonl", "-s", feeds)
    assert run.code == 0, run.err
    assert len(run.records) == 24 and run.records == piped.result() == read_jsonl(good)
    assert read_jsonl(tmp_path / "part-1.jsonl") + read_jsonl(tmp_path / "part-2.jsonl") == run.records
    assert (tmp_path / "torn.jsonl").read_text() == '{"title": "Am\n' + run.out
    assert (tmp_path / "latest.jsonl").is_symlink() and stat.S_IMODE(good.stat().st_mode) == 0o640
    assert not list(tmp_path.glob("*.partial*"))


def test_a_descriptor_is_a_stream_even_if_it_leads_to_a_file(good, tmp_path):
    with good.open() as file:
        (tmp_path / "link").symlink_to(f"/dev/fd/{file.fileno()}")
        assert is_stream(tmp_path / "link") and not is_stream(good)

import os
import signal

import pytest

from tests.support.atlases import CAPITALS, SEEDS, atlases, capitals_in
from tests.support.servers import wait_until
from tests.support.workers import Gate, run_together, share_out

SETTINGS = {"CONCURRENT_REQUESTS": 2, "WRAP_WORKER_TIMEOUT": 2}


@pytest.fixture
def sites():
    with atlases() as running:
        yield running


@pytest.fixture
def arguments(sites, tmp_path):
    (tmp_path / "seeds.csv").write_text(SEEDS)
    return {"seeds": "seeds.csv", "start_urls": ",".join(site.url() for site in sites)}


def facts(runs):
    assert [run.code for run in runs] == [0] * len(runs), "\n".join(run.err for run in runs)
    return sorted(
        (item["country"], item["capital"], item["confidence"], sorted(item["sources"]))
        for run in runs
        for item in run.items
    )


def test_three_workers_find_the_facts_of_one(scrapy, workers, sites, arguments, store_url, redis):
    table = {"WRAP_TABLE": "capitals", "WRAP_STORE": store_url}
    alone = scrapy.crawl("snowball", settings=table, **arguments)
    assert capitals_in(alone.items) == sorted(CAPITALS.items())
    share_out(*sites)
    gates = [Gate(site) for site in sites]
    runs = run_together(workers.start("snowball", 3, table | {"CONCURRENT_REQUESTS": 2}, **arguments), *gates)
    assert facts(runs) == facts([alone])
    assert sum("response_received_count" in run.stats for run in runs) > 1
    assert redis.client().keys() == []
    seen_twice = (
        "SELECT * FROM capitals WHERE confidence > 0.5 AND page LIKE 'http%' AND first_seen < last_seen"
    )
    rows = scrapy.wrap("query", seen_twice, "-s", f"WRAP_STORE={store_url}").records
    assert capitals_in(rows) == sorted(CAPITALS.items())


def test_another_worker_takes_over_from_a_killed_leader(workers, sites, arguments):
    gate = Gate(sites[0], after=8)
    [leader] = workers.start("snowball", 1, SETTINGS, **arguments)
    wait_until(lambda: gate.waiting, "the leader is in mid-crawl")
    [other] = workers.start("snowball", 1, SETTINGS, **arguments)
    other.wait_until_joined()
    leader.process.kill()
    gate.open()
    found = facts([other.finish()])
    assert [fact[:2] for fact in found] == sorted(CAPITALS.items())
    assert {len(sources) for *_, sources in found} == {3}


@pytest.mark.parametrize("wakes", ["in mid-crawl", "afterwards"])
def test_a_leader_that_stalls_hands_in_no_fact_twice(workers, sites, arguments, wakes):
    gate = Gate(sites[0], after=8)
    [leader] = workers.start("snowball", 1, SETTINGS, **arguments)
    wait_until(lambda: gate.waiting, "the leader is in mid-crawl")
    [other] = workers.start("snowball", 1, SETTINGS, **arguments)
    other.wait_until_joined()
    leader.process.send_signal(signal.SIGSTOP)
    wait_until(lambda: "Resuming an unfinished run" in other.log, "the other worker leads")
    if wakes == "in mid-crawl":
        leader.process.send_signal(signal.SIGCONT)
    gate.open()
    found = facts([other.finish()])
    leader.process.send_signal(signal.SIGCONT)
    assert [fact[:2] for fact in found] == sorted(CAPITALS.items())
    assert leader.finish().items == []


HALTING = """
import os, signal

class Halting:
    count = 0

    def process_item(self, item):
        self.count += 1
        if self.count == 5:
            os.kill(os.getpid(), signal.{})
        return item
"""


@pytest.fixture
def halted_in_delivery(workers, arguments, tmp_path):
    """Start a worker, and wait until it has sent itself a signal with its fifth fact in hand."""

    def start(name, timeout):
        (tmp_path / f"{name}.py").write_text(HALTING.format(name))
        settings = {"WRAP_WORKER_TIMEOUT": timeout, "ITEM_PIPELINES": f'{{"{name}.Halting": 1}}'}
        [worker] = workers.start("snowball", 1, settings, **arguments)
        os.waitid(os.P_PID, worker.process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        return worker

    return start


def woken(worker):
    worker.process.send_signal(signal.SIGCONT)
    return worker.finish()


@pytest.mark.parametrize("leader_wakes_first", [True, False])
def test_a_leader_that_stalls_in_mid_delivery_is_relieved_of_the_rest(
    halted_in_delivery, redis, leader_wakes_first
):
    leader, other = halted_in_delivery("SIGSTOP", timeout=1), halted_in_delivery("SIGSTOP", timeout=600)
    runs = {worker: woken(worker) for worker in ([leader, other] if leader_wakes_first else [other, leader])}
    assert [fact[:2] for fact in facts(runs.values())] == sorted(CAPITALS.items())
    assert len(runs[leader].items) == 5
    assert "5 facts are with a stalled worker" in runs[other].err
    assert redis.client().keys() == []


def test_all_facts_are_handed_in_again_if_the_leader_is_killed_in_mid_delivery(
    halted_in_delivery, workers, arguments, redis
):
    halted_in_delivery("SIGKILL", timeout=1)
    [other] = workers.start("snowball", 1, **arguments)
    assert [fact[:2] for fact in facts([other.finish()])] == sorted(CAPITALS.items())
    assert redis.client().keys() == []

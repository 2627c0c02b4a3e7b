import time

import pytest


@pytest.fixture
def failures():
    return []


@pytest.fixture
def join(redis, failures):
    from wrapspiders.cluster.worker import Worker

    def join(job="job", timeout=60, afresh=False):
        worker = Worker(redis.client(), job, timeout, failures.append)
        worker.join(afresh)
        worker.beat()
        return worker

    return join


def drain(worker):
    return [entry[-1:].decode() for entry in iter(worker.lease, None)]


def test_requests_come_by_priority_then_in_order_and_once(join):
    first, second = join(), join()
    assert first.push([(b"z", 0, b"1"), (b"a", 0, b"2"), (b"x", 0, b"1"), (b"", 0, b"4")]) == [0, 1, 3]
    assert second.have_seen([b"1", b"3", b"4", b""]) == {b"1", b"4"}
    assert second.push([(b"x", 0, b"2"), (b"m", -1, b"3"), (b"z", 0, b"")]) == [1, 2]
    assert drain(join("another job")) == []
    assert drain(second) == ["m", "z", "a", "z"]


def test_a_dead_leaders_requests_and_role_pass_on(join):
    timeout = 0.6
    dying = join(timeout=timeout)
    dying.push([(b"a", 0, b"")])
    dying.push([(b"b", 0, b"")])
    done, _ = dying.lease(), dying.lease()
    dying.beat([done])
    assert dying.leads
    time.sleep(timeout)
    survivor = join()
    assert survivor.leads
    assert dying.lease() is None
    assert drain(survivor) == ["b"]
    dying.beat()
    assert not dying.leads


def test_a_page_that_is_done_again_is_still_the_first(join):
    first, second = join(), join()
    assert [first.first_note("x", b"/1"), second.first_note("x", b"/2")] == [b"/1", b"/1"]
    assert [first.count("pages"), second.count("pages", 2)] == [1, 3]


def test_a_finished_crawl_lets_its_workers_end_and_the_next_begin(join, redis):
    leader, other = join(), join()
    leader.push([(b"a", 0, b"seen")])
    leader.beat([leader.lease()])
    leader.leave("finished")
    later = join()
    assert later.push([(b"n", 0, b"seen")])
    assert not other.push([(b"a", 0, b"seen")])
    assert other.push([(b"b", 0, b"new")])
    assert (drain(other), drain(later)) == (["b"], ["n"])
    other.leave("")
    later.leave("cancelled")
    assert redis.client().keys() == []


def test_a_cancelled_crawl_gives_out_no_more(join):
    first, second = join(), join()
    first.push([(b"a", 0, b"")])
    first.leave("cancelled")
    second.beat()
    assert (second.view.is_over, second.view.unfinished, second.lease()) == (True, 0, None)


def test_a_crawl_that_redis_has_lost_is_an_error_and_not_an_end(join, failures):
    old = join()
    old.push([(b"a", 0, b"seen")])
    new = join(afresh=True)
    assert new.push([(b"b", 0, b"seen")])
    assert old.lease() is None
    assert ["no longer holds this crawl" in str(failure) for failure in failures] == [True]
    assert drain(new) == ["b"]


def test_the_longest_pause_that_a_site_asks_of_one_worker_holds_for_all(join, redis):
    first, second = join(), join()
    for site, seconds in [("a.test", 900), ("a.test", 5), ("b.test", 0)]:
        first.pause(site, seconds)
    second.beat()
    assert list(second.view.pauses) == ["a.test"]
    assert 600 < second.view.pauses["a.test"] - time.monotonic() <= 900
    first.leave("finished")
    second.leave("")
    assert redis.client().keys() == []

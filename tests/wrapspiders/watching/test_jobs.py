"""Jobs that are killed, paused, or run side by side."""

import signal
import threading
from itertools import count

from tests.support.changing_shop import NEW, OLD, books


def stall_after(shop, pages, design_of):
    """Make the site hang after some pages, until the second event is set."""
    served, reached, go_on = count(), threading.Event(), threading.Event()

    def design(_):
        number = next(served)
        if number >= pages:
            reached.set()
            go_on.wait(30)
        return design_of(number)

    shop.design = design
    return reached, go_on


def test_a_killed_job_leaves_a_store_that_the_next_one_uses(project, shop):
    reached, go_on = stall_after(shop, 15, lambda _: NEW)
    with project.start("killed.jsonl") as process:
        assert reached.wait(60)
        process.kill()
    go_on.set()
    assert project.last_run().outcome == "running"
    run = project.crawl()
    assert (run.code, run.items) == (0, books(range(60)))


def test_a_paused_job_delivers_its_held_pages_when_it_is_resumed(project, shop):
    reached, go_on = stall_after(shop, 22, lambda number: OLD if number < 15 else NEW)
    with project.start("items.jsonl", JOBDIR="job") as process:
        assert reached.wait(60)
        process.send_signal(signal.SIGTERM)
        assert any("Closing spider" in line for line in process.stderr)
        go_on.set()
        process.communicate(timeout=60)
    assert len(project.items("items.jsonl")) == 15
    with project.start("items.jsonl", JOBDIR="job") as process:
        log = process.communicate(timeout=60)[1]
    assert process.returncode == 0, log
    assert project.items("items.jsonl") == books(range(60))


def test_of_concurrent_jobs_one_repairs_and_the_other_adopts(project, shop):
    together, index = threading.Barrier(2), shop.site.pages["/"]
    shop.site.pages["/"] = lambda visit: (together.wait(60), index(visit))[1]
    shop.design = NEW
    with project.start("a.jsonl") as first, project.start("b.jsonl") as second:
        logs = first.communicate(timeout=60)[1] + second.communicate(timeout=60)[1]
    assert (first.returncode, second.returncode) == (0, 0), logs
    assert project.items("a.jsonl") == project.items("b.jsonl") == books(range(60))
    assert (logs.count("now using version 2"), logs.count("repaired by another job")) == (2, 1)

def test_the_demo_crawls_and_mends_and_leaves_nothing_behind(scrapy, tmp_path):
    run = scrapy("wrap", "demo")
    assert (run.code, run.err) == (0, "")
    assert run.out.count("60 items for 60 teas, each equal to the shop's own data") == 2
    assert "held pages were replayed" in run.out
    assert not list(tmp_path.iterdir())

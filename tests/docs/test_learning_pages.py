import json

from tests.support.manual import examples
from wrappers import Page, loads


def test_the_learning_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [code] = examples("learning.md", "python")
    names = {}
    exec(code, names)
    assert names["wrapper"].field_names == ["title", "price"]


def test_the_wrapper_file_finds_what_its_page_says():
    file, records = examples("wrapper-files.md", "json")
    [markup] = examples("wrapper-files.md", "html")
    assert loads(file).extract(Page(markup, "https://shop.example/book/1")) == json.loads(records)

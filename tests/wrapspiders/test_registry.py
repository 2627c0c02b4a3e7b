import sys
import zipfile

import pytest
from scrapy.settings import Settings

from tests.support.bookshop import book_wrapper, row_wrapper
from wrappers import FormatError, WrapperError
from wrapspiders.registry import Registry


def registry(folders):
    return Registry.from_settings(Settings({"WRAP_WRAPPERS": folders}))


@pytest.fixture
def folders(tmp_path):
    for name, wrapper in (("first", book_wrapper()), ("second", row_wrapper())):
        (tmp_path / name).mkdir()
        wrapper.save(tmp_path / name / "books.json")
    return [tmp_path / "first", tmp_path / "second"]


def test_a_name_a_path_and_an_object_give_the_same_wrapper(folders):
    references = ["books", "books.json", folders[0] / "books.json", book_wrapper()]
    sources = list(map(registry(folders).get, references))
    assert len({source.digest for source in sources}) == 1
    assert [source.name for source in sources[:3]] == ["books"] * 3


def test_the_setting_may_be_one_folder_or_a_string_of_several(folders):
    assert registry(folders[1]).get("books").wrapper.is_list
    assert not registry(",".join(map(str, folders))).get("books").wrapper.is_list


def test_relative_folders_count_from_the_project(folders, tmp_path, monkeypatch):
    (tmp_path / "scrapy.cfg").touch()
    monkeypatch.chdir(folders[0])
    assert registry(["second"]).get("books").wrapper.is_list


def test_wrappers_inside_a_zipped_egg(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "project.egg", "w") as egg:
        egg.writestr("zipped_project/__init__.py", "")
        egg.writestr("zipped_project/wrappers/books.json", book_wrapper().dumps())
    monkeypatch.syspath_prepend(tmp_path / "project.egg")
    for reference in ("books", "zipped_project:wrappers/books.json"):
        source = registry(["zipped_project:wrappers"]).get(reference)
        assert (source.name, source.wrapper.layouts) == ("books", book_wrapper().layouts)
    del sys.modules["zipped_project"]


def test_mistakes_are_named(folders):
    with pytest.raises(WrapperError, match=r"no wrapper boks.*which has books"):
        registry(folders).get("boks")
    with pytest.raises(WrapperError, match="there is no package absent"):
        registry(["absent:wrappers"]).get("books")
    with pytest.raises(WrapperError, match="nowhere, which is not a folder"):
        registry(["nowhere"]).get("books")
    (folders[0] / "books.json").write_text("{")
    with pytest.raises(FormatError, match=r"books\.json"):
        registry(folders).get("books")

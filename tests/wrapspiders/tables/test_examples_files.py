import pytest

from wrappers import FormatError
from wrapspiders.tables.examples import read_examples, write_examples

URL = "https://shop.example/"


def read(tmp_path, text):
    (tmp_path / "examples").write_text(text, encoding="utf-8")
    return read_examples(tmp_path / "examples")


def test_a_cell_says_nothing_or_absent_or_several_values(tmp_path):
    text = f'Page,title,sale,tags[],sizes\n{URL}1,A | B,,sf | 1965,"[""S"", ""M""]"\n'
    text += f'{URL}2,[1],(absent),"a\nb",[]\n'
    assert read(tmp_path, text) == {
        f"{URL}1": {"title": "A | B", "tags": ["sf", "1965"], "sizes": ["S", "M"]},
        f"{URL}2": {"title": "[1]", "sale": None, "tags": ["a", "b"], "sizes": []},
    }


def test_rows_that_share_a_page_make_every_page_a_list(tmp_path):
    assert read(tmp_path, f"page,name\n{URL}1,a\n{URL}2,c\n{URL}1,b\n") == {
        f"{URL}1": [{"name": "a"}, {"name": "b"}],
        f"{URL}2": [{"name": "c"}],
    }


@pytest.mark.parametrize(
    "top", ["# page, name", "# name, and so on\npage,name", "Source,Values\npage,name", "# a\n# Page,name"]
)
def test_the_header_is_the_row_that_says_page(tmp_path, top):
    assert read(tmp_path, f"{top}\n{URL},a\n") == {URL: {"name": "a"}}


def test_an_old_spiders_output_keeps_its_types(tmp_path):
    assert read(tmp_path, f'{{"url": "{URL}", "price": 1299.0, "inStock": null}}') == {
        URL: {"price": 1299.0, "inStock": None}
    }


def test_a_path_counts_from_the_examples_file(tmp_path):
    (tmp_path / "saved").mkdir()
    (tmp_path / "saved/a.html").touch()
    assert list(read(tmp_path, "page,name\nsaved\\a.html,x\n")) == [str(tmp_path / "saved/a.html")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,price\na,1\n", "no 'page' column"),
        ("page,name\n,a\n", "line 2: no page"),
        ("page\na\n", "no values"),
    ],
)
def test_refusals(tmp_path, text, cause):
    with pytest.raises(FormatError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize("name", ["examples.csv", "examples.jsonl"])
def test_written_examples_read_back_without_credentials(tmp_path, name):
    (tmp_path / "a.html").touch()
    record = {"title": "=é, x", "sale": None, "tags": ["a|b"], "editions": [{"price": "$9"}]}
    write_examples(
        tmp_path / name, {"https://me:secret@shop.example/": record, str(tmp_path / "a.html"): {"n": "1"}}
    )
    assert read_examples(tmp_path / name) == {URL: record, str(tmp_path / "a.html"): {"n": "1"}}


def test_a_misspelt_type_is_refused(tmp_path):
    (file := tmp_path / "examples.csv").write_text("page,og:country,price:numbr\nhttps://a.example/1,NO,5\n")

    with pytest.raises(FormatError, match=r"price:numbr names no type; did you mean number\?"):
        read_examples(file)

"""The examples in docs/text.md and docs/questions.md."""

import json
import shlex

import pytest

import wrappers
from tests.support.adverts import advert
from tests.support.manual import examples


@pytest.mark.parametrize("page", ["text.md", "questions.md"])
def test_the_python_examples_hold(page):
    source = "\n".join(examples(page, "python"))
    assert "assert" in source
    exec(source, {})


def test_the_wrapper_file_reads_an_advert():
    wrapper = wrappers.loads(examples("text.md", "json")[0])
    assert wrapper.extract("<b>$1</b><p class=ad>2 br $900, 1 bed $650. Call 555-0101</p>") == [
        {
            "phone": "555-0101",
            "prices": ["$900", "$650"],
            "flats": [{"bedrooms": "2", "price": "900"}, {"bedrooms": "1", "price": "650"}],
        }
    ]


def test_the_rules_with_points_pass_over_the_host():
    field = {"whisk": examples("text.md", "text")[0].splitlines()}
    wrapper = wrappers.loads(json.dumps({"format": 1, "layouts": [{"fields": {"who": field}}]}))
    assert wrapper.extract("Host: Ann Lee\nWith Bob Ray") == [{"who": "Bob Ray"}]


def test_the_commands_learn_and_extract_from_text_files(scrapy, tmp_path):
    rows = ["page,area,bedrooms,price"]
    for seed in range(4):
        text, frames = advert(seed)
        (tmp_path / f"{seed}.txt").write_text(text)
        rows += [",".join([f"{seed}.txt", *frame.values()]) for frame in frames]
    (tmp_path / "examples.csv").write_text("\n".join(rows))
    (tmp_path / "new.eml").write_text(
        "Content-Transfer-Encoding: quoted-printable\n\nAlki - 2 bed, view $9=\n50"
    )
    assert scrapy.wrap("learn", "examples.csv", "--class", "Bdrm=br,bdrm,bed", "-o", "ads.json").code == 0
    assert scrapy.wrap("extract", "ads.json", "new.eml").records == [
        {"area": "Alki", "bedrooms": "2", "price": "950"}
    ]


def test_the_question_is_answered(scrapy, tmp_path):
    heading, sentence, file = (line.strip() for line in examples("questions.md", "text")[0].splitlines())
    (tmp_path / "saved-pages").mkdir()
    (tmp_path / file).write_text(f"<p>{sentence}</p>")
    [answer] = scrapy(*shlex.split(examples("questions.md", "sh")[0])[1:]).records
    assert heading == f"1. {answer['answer']}  ({answer['score']:.2f})"

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wrappers
from wrappers import Corpus, Page

TEXTS = [
    "Glass Harbour was written by Nora Quill. Critics such as Tom Reed praised it.",
    "Quill wrote Glass Harbour in 1987, while Peter Vance edited it.",
    "Readers of Glass Harbour, a novel by Nora Quill, still visit Port Ansel.",
    "Lake Orrin is 412 metres deep and has 3 islands. About 12,000 people live on its shores.",
    "The capital of Veldora is Port Ansel, said Maria Stone.",
    "The Orrin Bridge cost $4.5 million and took 6 years to build.",
    "The Lake Research Council (LRC) meets in Norway.",
    "Ida Marsh, who plays tennis, died of pneumonia.",
    "The Orrin ferry stopped because the lake froze, the owner said.",
    "The Kest Tunnel opened on 2021-03-04. Trains run through the Kest Tunnel at 60 miles per hour.",
]
PROFILE = "<title>Ivo Brandt</title><p>He was born on 4 May 1931 in Lisbon.</p><p>He moved in 1950.</p>"
PROFILE += "<table><tr><th>Spouse<td>Lena Holt<tr><th>Teacher<td>Paul Roth</table>"


@pytest.fixture(scope="module")
def corpus():
    pages = [Page(text, f"https://site{n}.example/", plain=True) for n, text in enumerate(TEXTS)]
    with Corpus([*pages, Page(PROFILE, "https://people.example/")]) as made:
        yield made


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Who wrote Glass Harbour?", "Nora Quill"),
        ("who wrote glass harbour", "Nora Quill"),
        ("Who is the author of “Glass Harbour”?", "Nora Quill"),
        ("Who edited Glass Harbour?", "Peter Vance"),
        ("When was Glass Harbour written?", "1987"),
        ("How deep is Lake Orrin?", "412 metres"),
        ("How many islands does Lake Orrin have?", "3"),
        ("What is the capital of Veldora?", "Port Ansel"),
        ("What's Veldora's capital?", "Port Ansel"),
        ("How much did the Orrin Bridge cost?", "$4.5 million"),
        ("How long did it take to build the Orrin Bridge?", "6 years"),
        ("What does LRC stand for?", "Lake Research Council"),
        ("In which country does the LRC meet?", "Norway"),
        ("What sport does Ida Marsh play?", "tennis"),
        ("How did Ida Marsh die?", "pneumonia"),
        ("Why did the Orrin ferry stop?", "because the lake froze"),
        ("When did the Kest Tunnel open?", "2021-03-04"),
        ("How fast do trains run in the Kest Tunnel?", "60 miles per hour"),
        ("When was Ivo Brandt born?", "4 May 1931"),
        ("Who was Ivo Brandt's teacher?", "Paul Roth"),
        ("Where was Ivo Brandt born?", "Lisbon"),
    ],
)
def test_the_best_answer(corpus, question, expected):
    assert wrappers.answer(corpus, question)[0].text == expected


def test_overlapping_answers_are_one_with_all_their_sources(corpus):
    best, *others = wrappers.answer(corpus, "Who wrote Glass Harbour?")
    assert {source.url for source in best.sources} == {f"https://site{n}.example/" for n in range(3)}
    assert all("Quill" in source.sentence for source in best.sources)
    assert not any("Quill" in other.text or other.score > best.score for other in others)


def test_copies_of_a_sentence_do_not_outvote_independent_ones():
    texts = ["Zed Tower was designed by Carl Wrong."] * 20
    texts += ["Anna Right designed Zed Tower.", "Zed Tower, designed by Anna Right, is tall."]
    corpus = Corpus(Page(text, f"https://a.example/{n}") for n, text in enumerate(texts))
    assert wrappers.answer(corpus, "Who designed Zed Tower?")[0].text == "Anna Right"


@pytest.mark.parametrize(
    "question",
    [
        "Who wrote Iron Meadow?",
        "Who wrote Glass Mountain?",
        "What is the capital of Brovia?",
        "When did Ida Marsh die?",
        "Who?",
        "",
    ],
)
def test_there_is_no_answer_where_the_pages_have_none(corpus, question):
    assert wrappers.answer(corpus, question) == []


def test_bad_input_is_refused(corpus):
    with pytest.raises(wrappers.LimitError):
        wrappers.answer(corpus, "Who " * 200)
    with pytest.raises(wrappers.WrapperError, match="Corpus"):
        wrappers.answer(["a page"], "Who?")


PARTS = "who what how when many much long name is did the of for stand kind 's"
PARTS += ' Orrin Lake wrote 3 NEAR( " * 価 \0'


@given(st.lists(st.sampled_from(PARTS.split()) | st.text(max_size=3), max_size=7))
def test_any_question_gives_answers_that_stand_in_their_sources(corpus, words):
    for answer in wrappers.answer(corpus, " ".join(words)):
        assert answer.text in answer.sources[0].sentence
        assert 0 <= answer.score <= 1


MANUAL = """<title>Quay settings</title><dl>
<dt>port (integer)<dd><p>The TCP port that Quay listens on; 7400 by default. A helper process uses it too.
<dt>max_clients (integer)<dd><p>Limits the clients. The default is typically 50, but see Section 4.2.
<dt>spare_max_clients (integer)<dd><p>The default is 0. It must be less than max_clients.
<dt>idle_limit (integer)<dd><p>The default value is -1, which turns it off.
<dt>mode (enum)<dd><p>The default is eager.</dl><p>A new sheet has 3 columns.
<p>Table 7.1. Limits<table><tr><th>Item<th>Upper limit<th>Comment
<tr><td><p>rows per sheet<td><p>90,000<td>
<tr><td>columns per sheet<td>700<td>if they fit in 4096 bytes</table>"""


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is the default port?", "7400"),
        ("What is the default of max_clients?", "50"),
        ("What is the default value of spare_max_clients?", "0"),
        ("What is the default of idle_limit?", "-1"),
        ("What is the default mode?", "eager"),
        ("What is the maximum number of columns in a sheet?", "700"),
        ("How many rows can a sheet have at most?", "90,000"),
        ("How many columns can a sheet have?", "700"),
    ],
)
def test_headings_and_rows_are_context_and_a_number_is_given_where_one_is_asked_for(question, expected):
    assert wrappers.answer(Corpus([MANUAL]), question)[0].text == expected

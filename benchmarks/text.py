"""Score and time WHISK on labelled documents, or question answering on a pool of passages.

    python benchmarks/text.py whisk FOLDER [--documents 30]
    python benchmarks/text.py answer FOLDER [--pages 100000]

For whisk, FOLDER has gold.jsonl with `text` and `fields` (each a list of right values); even rows teach and
odd rows test. If sklearn-crfsuite is installed, a CRF learns from the same rows. For answer, it has
docs.jsonl with `text`, and questions.jsonl with `question` and `answers`; the peer is k-gram counting.
"""

import argparse
import json
import re
import time
from collections import Counter
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from random import Random
from statistics import mean

import wrappers
from wrappers.induction.learn import induce
from wrappers.text.lexicon import word_lists

LONGEST_ANSWER = 5
SENTENCES_A_PAGE = 12


def read_rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def timed(work, *arguments):
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def learn_whisk(rows):
    examples = [wrappers.Example(wrappers.Page(row["text"], plain=True), row["fields"]) for row in rows]
    wrapper = induce(examples, method="whisk")
    return lambda text: next(iter(wrapper.extract(wrappers.Page(text, plain=True))), {})


def learn_crf(rows):
    from sklearn_crfsuite import CRF

    def tokens(text):
        return list(re.finditer(r"[^\W\d]+|\d+|\n|\S", text))

    def features(text):
        words = [token[0] for token in tokens(text)]
        shapes = [re.sub(r"\d", "9", re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", word))) for word in words]
        windows = (range(max(0, at - 3), min(len(words), at + 4)) for at in range(len(words)))
        return [
            [feature for n in window for feature in (f"{n - at}w{words[n].lower()}", f"{n - at}s{shapes[n]}")]
            for at, window in enumerate(windows)
        ]

    def tags(row):
        marks = ["O"] * len(row["text"])
        for name, values in row["fields"].items():
            for found in (found for value in values for found in re.finditer(re.escape(value), row["text"])):
                marks[found.start() : found.end()] = [name] * len(found[0])
        return [marks[token.start()] for token in tokens(row["text"])]

    def extract(text):
        values = {}
        for name, run in groupby(
            zip(model.predict_single(features(text)), tokens(text), strict=True), lambda pair: pair[0]
        ):
            spans = [token.span() for _, token in run]
            values.setdefault(name, []).append(text[spans[0][0] : spans[-1][1]])
        return values

    model = CRF(c1=0.1, c2=0.1, max_iterations=100).fit(
        [features(row["text"]) for row in rows], list(map(tags, rows))
    )
    return extract


def whisk(folder, documents):
    """A field's first value is right if it is any of the right ones."""
    rows = read_rows(folder / "gold.jsonl")
    taught, tested = rows[::2][:documents], rows[1::2]
    learners = {"WHISK": learn_whisk} | ({"CRF": learn_crf} if find_spec("sklearn_crfsuite") else {})
    for label, learner in learners.items():
        extract, learning = timed(learner, taught)
        found, extracting = timed(list, (extract(row["text"]) for row in tested))
        scores = {}
        for name in rows[0]["fields"]:
            got = [record.get(name, [""])[0].split() for record in found]
            gold = [[value.split() for value in row["fields"][name]] for row in tested]
            right = sum(value in values for value, values in zip(got, gold, strict=True))
            scores[name] = 2 * right / (sum(map(bool, got)) + sum(map(bool, gold)))
        fields = ", ".join(f"{name} {score:.2f}" for name, score in scores.items())
        print(
            f"{label}: F1 {mean(scores.values()):.3f} ({fields}),"
            f" learning {learning:.1f} s, extraction {1000 * extracting / len(tested):.1f} ms a document"
        )


def words_of(text):
    return re.findall(r"\w+", text.casefold())


def by_redundancy(corpus, question):
    return [answer.text for answer in wrappers.answer(corpus, question)]


def by_counting(corpus, question):
    unsaid = word_lists("grammar")["function"] | set(words_of(question))
    terms = [word for word in words_of(question) if word not in word_lists("grammar")["function"]]
    counts = Counter()
    for number in corpus.ranked(terms, 20):
        words = words_of(corpus.document(number).text)
        grams = (words[at : at + size] for at in range(len(words)) for size in (3, 2, 1))
        counts.update(dict.fromkeys((" ".join(gram) for gram in grams if unsaid.isdisjoint(gram)), 1))
    return [gram for gram, _ in counts.most_common(5)]


def reciprocal_rank(answers, accepted):
    wanted = [f" {' '.join(words_of(text))} " for text in accepted]
    for rank, words in enumerate(map(words_of, answers[:5]), 1):
        if len(words) <= LONGEST_ANSWER and any(text in f" {' '.join(words)} " for text in wanted):
            return 1 / rank
    return 0


def answer(folder, pages):
    """With `pages`, the passages are drawn at random into so many pages, which tests only the time."""
    texts, questions = (
        [row["text"] for row in read_rows(folder / "docs.jsonl")],
        read_rows(folder / "questions.jsonl"),
    )
    if pages:
        draw = Random(0)
        texts = ["\n".join(draw.sample(texts, SENTENCES_A_PAGE)) for _ in range(pages)]
    corpus, indexing = timed(wrappers.Corpus, (wrappers.Page(text, plain=True) for text in texts))
    print(f"{len(corpus):,} pages indexed in {indexing:.1f} s")
    for label, method in {"wrappers.answer": by_redundancy, "k-gram counting": by_counting}.items():
        answers, seconds = zip(*(timed(method, corpus, row["question"]) for row in questions), strict=True)
        rank = mean(map(reciprocal_rank, answers, (row["answers"] for row in questions)))
        print(
            f"{label}: MRR {rank:.3f}, {1000 * mean(seconds):.0f} ms a question,"
            f" at most {1000 * max(seconds):.0f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["whisk", "answer"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--documents", type=int, help="teach with only this many")
    parser.add_argument("--pages", type=int, help="answer from this many made-up pages")
    options = parser.parse_args()
    if options.job == "whisk":
        whisk(options.folder, options.documents)
    else:
        answer(options.folder, options.pages)

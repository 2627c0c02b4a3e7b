"""Random clicks, corrections, saves and reopenings keep the labeller's rule.

What the table shows is what the saved wrapper gives; only what the user said is a label; and nothing that the
user had is changed unasked.
"""

import json
from pathlib import Path
from random import Random

import pytest
from scrapy.settings import Settings

import wrappers
from tests.support import bookshop
from tests.wrapspiders.labeller.test_labelling import LAYOUTS, books, nursery, nursery_page, trees
from wrappers.upkeep import inspect_page
from wrapspiders.commands.support.fetching import Fetcher
from wrapspiders.commands.support.opening import open_session
from wrapspiders.labeller.api import Api
from wrapspiders.labeller.cells import said_values, values_in
from wrapspiders.labeller.proposals import Proposals
from wrapspiders.tables.examples import read_examples

SITES = {
    "detail": (books(4), [[bookshop.book(n)] for n in range(4)]),
    "list": (LAYOUTS["table"][:3], [trees(n) for n in range(3)]),
    "nested": ([nursery_page(n) for n in range(2)], [nursery(n) for n in range(2)]),
}
STEPS = 14


def walk(nodes):
    for node in nodes:
        yield node
        yield from walk(node.get("fields") or node.get("items") or [])


def shown(node):
    """The data that a node of the table shows."""
    if (typed := node["typed"]) is not None:
        return None if typed.startswith("(no ") else typed
    if "fields" in node:
        return {child["path"][-1]: value for child in node["fields"] if (value := shown(child))}
    return list(filter(None, map(shown, node["items"]))) if "items" in node else node["value"]


def exported(data):
    """Extracted data, with typed values spelled as in the table."""
    if isinstance(data, dict):
        return {name: exported(value) for name, value in data.items()}
    return (
        list(map(exported, filter(lambda one: one != {}, data))) if isinstance(data, list) else spelled(data)
    )


def spelled(value):
    return value if isinstance(value, str) else json.dumps(value)


class Job:
    def __init__(self, site, chance):
        (self.texts, self.truth), self.chance = SITES[site], chance
        Path("pages").mkdir()
        for number, text in enumerate(self.texts):
            Path(f"pages/{number}.html").write_text(text)
        self.said = set()
        self.start("pages")
        if chance.random() < 0.5:
            self.session.propose(Proposals(wrappers.discover(list(self.session.pages.values()))))

    def start(self, *words):
        with Fetcher(Settings()) as fetcher:
            self.session = open_session(list(words), None, Settings(), fetcher, fresh=False)
        self.words, self.api = words, Api(self.session, None, lambda *_: "")
        self.numbers = {int(Path(name).stem): at for at, name in enumerate(self.session.pages)}

    def ask(self, action, on=0, **arguments):
        body = {"revision": self.session.revision, "page": self.numbers[on], **arguments}
        return json.loads(json.dumps(self.api.call(action, body)))

    def table(self):
        states = [self.ask("state", number)["state"] for number in range(len(self.texts))]
        return [list(filter(None, map(shown, state["records"]))) for state in states]

    def labels(self):
        return sorted(said_values(list(self.session.work.labels.values())))

    def click(self):
        page = self.chance.randrange(2)
        field, value = self.chance.choice(list(values_in(self.truth[page])))
        at = self.texts[page].index(value, self.texts[page].index("<body"))
        self.said.add(value)
        if "taken" in self.ask("pick", page, field=field, value=value, at=at):
            answer = "value" if field == ("tags",) else "record"
            self.ask("pick", page, field=field, value=value, at=at, answer=answer)

    def judge(self):
        page = self.chance.randrange(len(self.texts))
        if nodes := list(walk(self.ask("state", page)["state"]["records"])):
            node = self.chance.choice(nodes)
            action = self.chance.choice(["confirm", "remove", "end", "forget", "correct"])
            value = self.chance.choice([value for _, value in values_in(self.truth[page])])
            self.said |= {one.get("value") for one in walk([node])} if action == "confirm" else set()
            self.said |= {value} if action == "correct" else set()
            self.ask(action, page, path=node["path"], value=value)

    def arrange(self):
        state, before = self.ask("state")["state"], len(self.labels())
        names = [one["path"] for one in state["fields"]] + [[one["name"]] for one in state["proposals"]]
        action = self.chance.choice(["rename", "drop", "keep", "several", "list", "type", "undo"])
        field, flag = self.chance.choice(names or [["none"]]), self.chance.random() < 0.5
        name, kind = f"field{self.session.revision}", self.chance.choice(["number", "flag", "html", "text"])
        self.ask(action, field=field, names=field[:1], name=name, several=flag, isList=flag, type=kind)
        assert action in ("drop", "undo") or len(self.labels()) == before

    def restart(self):
        """Unsaved work outlives the process."""
        before = self.table(), self.labels()
        if self.session.past:
            self.start(*self.words)
            assert (self.table(), self.labels()) == before

    def save(self):
        table, file = self.table(), Path("wrapper.json")
        pages = [wrappers.Page(text) for text in self.texts]
        old = wrappers.load(file) if file.exists() else None
        reply = self.ask("save")
        if "error" in reply:
            assert not any(table)
            return
        self.ask("save", replace=True)
        saved, state = wrappers.load(file), reply["state"]
        assert [exported(saved.extract(page)) for page in pages] == table
        for number, page in enumerate(pages):
            is_withheld = table[number] and inspect_page(saved, page).suspect
            assert state["pages"][self.numbers[number]]["doubt"] or not is_withheld
        if old and not reply.get("warnings"):
            kept = [
                [{name: one[name] for name in old.field_names if name in one} for one in own] for own in table
            ]
            assert [exported(old.extract(page)) for page in pages] == kept
        in_file = said_values(list(read_examples(Path("wrapper.examples.jsonl")).values()))
        assert sorted(in_file) == self.labels()
        if self.chance.random() < 0.7:
            content, labels = file.read_bytes(), self.labels()
            self.start(
                *self.chance.choice([["pages"], ["wrapper.json", "pages"]])
                if self.words == ("pages",)
                else self.words
            )
            assert (self.table(), self.labels()) == (table, labels)
            self.ask("save", replace=True)
            assert file.read_bytes() == content


@pytest.mark.parametrize("seed", range(1, 3))
@pytest.mark.parametrize("site", SITES)
def test_the_rule_holds(tmp_path, monkeypatch, site, seed):
    monkeypatch.chdir(tmp_path)
    job = Job(site, Random(f"{site} {seed}"))
    steps = [job.click] * 4 + [job.judge] * 4 + [job.arrange] * 2 + [job.save, job.save, job.restart]
    for step in [*job.chance.choices(steps, k=STEPS), job.save]:
        step()
        assert {value for _, value in job.labels()} <= job.said

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wrappers
from tests.support.adverts import CLASSES, PAPER_ADVERT, PAPER_FRAMES, advert
from wrappers import Example, LearningError, Page
from wrappers.induction.learn import induce
from wrappers.rules.catalog import walk

NAMES = [
    "Ann Okoye",
    "Ravi Menon",
    "Qiu Zhang",
    "Peter de Vries",
    "Dr. Ilse Brandt",
    "Tomas Novak",
    "Mary Hale",
]
PIECES = st.lists(st.sampled_from([*"aB7$(İß価<&\n' ", "Ann Lee", "3:30", "&amp;", "<b>"]), max_size=6).map(
    "".join
)
OPENINGS = ["Speaker: {who}\nPlace: {where}", "{who} will speak in {where}.", "A talk by {who}\n\n{where}"]


def plain(text):
    return Page(text, plain=True)


def announcement(seed):
    pick = random.Random(seed)
    who, host = pick.sample(NAMES, 2)
    where = f"{pick.choice(['Birch', 'Elm', 'Maple'])} Hall {pick.randint(100, 999)}"
    start, end = f"{pick.randint(1, 4)}:30", f"{pick.randint(5, 8)}:00" if seed % 2 else None
    lines = [
        f"Host: {host}",
        pick.choice(OPENINGS).format(who=who, where=where),
        f"Time: {start}" + f" - {end}" * bool(end),
    ]
    pick.shuffle(lines)
    return plain("\n".join(["Weekly Seminar", *lines, "Tea is served first."])), {
        "who": who,
        "where": where,
        "start": start,
        "end": end,
    }


def share_right(wrapper, pairs):
    present = [(page, {name: value for name, value in labels.items() if value}) for page, labels in pairs]
    return sum(wrapper.extract(page) == [labels] for page, labels in present) / len(present)


def uses_whisk(wrapper):
    return {path for path, node in walk(wrapper.layouts[0].root) if getattr(node, "whisk", ())}


@pytest.mark.parametrize("classes", [None, CLASSES])
def test_the_papers_advert_teaches_its_two_frames(classes):
    wrapper = wrappers.learn([Example(PAPER_ADVERT, PAPER_FRAMES)], method="whisk", classes=classes)
    assert wrapper.extract(PAPER_ADVERT) == PAPER_FRAMES
    assert wrapper.extract("Ballard - 2 br, view, $800") == [
        {"Neighborhood": "Ballard", "Bedrooms": "2", "Price": "800"}
    ]


@pytest.mark.parametrize(("count", "classes"), [(3, CLASSES), (25, None)])
def test_other_adverts_teach_the_papers_frames(count, classes):
    wrapper = wrappers.learn(
        [Example(plain(text), frames) for text, frames in map(advert, range(count))], classes=classes
    )
    assert wrapper.extract(PAPER_ADVERT) == PAPER_FRAMES
    assert all(wrapper.extract(plain(text)) == frames for text, frames in map(advert, range(100, 140)))


def test_a_wrong_frame_is_reported_and_the_others_teach():
    pairs = list(map(advert, range(12)))
    pairs[4][1][-1]["Price"] = "206"
    wrapper = induce([Example(plain(text), frames) for text, frames in pairs], classes=CLASSES)
    assert [(problem.field, problem.value) for problem in wrapper.problems] == [("Price", "206")]
    assert all(wrapper.extract(plain(text)) == frames for text, frames in map(advert, range(100, 120)))


def test_the_first_records_of_a_log_teach_the_rest():
    rows = [
        {
            "at": f"10:{n + 10}",
            "level": ["INFO", "WARN"][n % 2],
            "message": ["disk is full", "retry (3)", "ok"][n % 3],
        }
        for n in range(12)
    ]
    log = plain("".join("[{at}] {level}: {message}\n".format(**row) for row in rows))
    assert wrappers.learn([Example(log, rows[:3])]).extract(log) == rows


def test_free_text_is_learned_in_spite_of_wrong_labels():
    pairs = list(map(announcement, range(80)))
    for _, labels in pairs[::16]:
        labels["who"] = "Weekly Seminar"
    wrapper = induce([Example(*pair) for pair in pairs])
    assert share_right(wrapper, map(announcement, range(100, 200))) >= 0.95
    assert {problem.value for problem in wrapper.problems} == {"Weekly Seminar"}
    assert wrappers.loads(wrapper.dumps()).layouts == wrapper.layouts
    assert wrapper.extract(plain("Not found. Try again later.")) == []


def test_the_order_of_examples_does_not_matter():
    examples = [Example(*announcement(seed)) for seed in range(15)]
    assert str(induce(examples)) == str(induce(examples[::-1]))


def test_a_list_of_values_a_typed_label_and_a_value_of_several_lines():
    def order(codes, total, note):
        return plain(
            f"Items: {', '.join(f'#{code}' for code in codes)}\nNote: {note}\n\nTotal: ${total:,.2f}"
        )

    rows = [(["11", "205"], 1299.5, "ring twice\nthen wait"), (["7"], 20.0, "leave it")]
    wrapper = wrappers.learn(
        [Example(order(*row), dict(zip(("codes", "total", "note"), row, strict=True))) for row in rows]
    )
    assert wrapper.extract(order(["3", "1", "2"], 8, "a\nb\nc")) == [
        {"codes": ["3", "1", "2"], "total": 8.0, "note": "a b c"}
    ]


def flat(seed):
    text, [frame] = advert(seed, most_flats=1)
    labels = {"title": f"Flat no {seed}", "advert": text, "rooms": frame["Bedrooms"], "price": frame["Price"]}
    return (
        f"<div class=flat><h2>Flat no {seed}</h2><p>{text}</p><i>Fee of $15 for each of 2 keys</i></div>",
        labels,
    )


@pytest.mark.parametrize("method", ["auto", "whisk"])
def test_values_in_one_field_of_a_page(method):
    wrapper = wrappers.learn([Example(*flat(seed)) for seed in range(50, 75)], method=method, classes=CLASSES)
    assert uses_whisk(wrapper) == {("rooms",), ("price",)}
    assert wrapper.field_names == ["title", "advert", "rooms", "price"]
    assert share_right(wrappers.loads(wrapper.dumps()), map(flat, range(100, 140))) == 1


def test_values_in_one_field_of_each_record():
    def page(first):
        markups, records = zip(*map(flat, range(first, first + 6)), strict=True)
        return f"<html><body><h1>Flats</h1>{''.join(markups)}</body></html>", list(records)

    wrapper = wrappers.learn([Example(*page(first)) for first in (50, 60, 70)], classes=CLASSES)
    assert wrapper.extract(page(100)[0]) == page(100)[1]


def test_frames_in_one_field_of_a_page():
    def page(seed):
        text, frames = advert(seed)
        return f"<h1>To let</h1><p>{text}</p><div>4 br hotel $99</div>", {"advert": text, "flats": frames}

    wrapper = wrappers.learn([Example(*page(seed)) for seed in range(8)], classes=CLASSES)
    assert share_right(wrapper, map(page, range(100, 120))) == 1


def test_a_value_in_running_text_needs_no_field_around_it():
    def page(seed):
        opening = ["Come and see us at", "The doors will open around", "We hope to begin by"][seed % 3]
        labels = {"title": f"Event {seed}", "time": f"{seed % 9 + 1}:30 pm"}
        return f"<h1>Event {seed}</h1><p>{opening} {labels['time']} and bring a friend.</p>", labels

    wrapper = wrappers.learn([Example(*page(seed)) for seed in range(20, 26)])
    assert uses_whisk(wrapper) == {("time",)}
    assert share_right(wrapper, map(page, range(30, 40))) == 1


def test_a_value_with_markup_of_its_own_is_left_to_landmarks():
    def page(name):
        text = f"This is the story of {name}, told at some length by a friend."
        return Example(f"<h1>{name}</h1><p>{text}</p>", {"name": name, "text": text})

    assert uses_whisk(wrappers.learn(map(page, NAMES[:3]))) == set()


@pytest.mark.parametrize(
    ("page", "labels", "message"),
    [
        (plain("a 1 b 2"), [{"x": "a", "y": ["1"]}], "records that hold single values"),
        ('<a href="/b/1">x</a>', {"link": "/b/1"}, "only the text that a person sees"),
        (plain("a 1"), {"x": "2"}, "is not on the page"),
    ],
)
def test_what_whisk_cannot_learn_is_named(page, labels, message):
    with pytest.raises(LearningError, match=message):
        wrappers.learn([Example(page, labels)], method="whisk")


@settings(max_examples=20)
@given(st.lists(st.tuples(PIECES, PIECES.filter(str.strip), PIECES), min_size=1, max_size=5), st.booleans())
def test_any_labelled_text_gives_a_wrapper_that_can_be_saved_or_one_line(texts, is_list):
    examples = [
        Example(plain(" ".join(parts)), [{"x": parts[1], "y": parts[2]}] if is_list else {"x": parts[1]})
        for parts in texts
    ]
    try:
        wrapper = induce(examples, method="whisk")
    except LearningError as error:
        assert is_list, error
    else:
        assert wrappers.loads(wrapper.dumps()).layouts == wrapper.layouts

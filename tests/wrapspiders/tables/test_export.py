import csv
import os
from io import BytesIO
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wrapspiders.tables.cells import to_cell, unquoted
from wrapspiders.tables.export import CsvExporter, XmlExporter


def export(path, items, mode="wb", **options):
    with path.open(mode) as file:
        exporter = CsvExporter(file, **options)
        for item in items:
            exporter.export_item(item)
        exporter.finish_exporting()
    with path.open(newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    "text", ["=cmd()", "+1+1", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1", "-1-cmd|' /C'!A0"]
)
def test_a_formula_becomes_text(text):
    assert to_cell(text) == f"'{text}"


@pytest.mark.parametrize("value", ["-0.25", -0.25, "+3", "-1,299.00", "-15%", "-1e-5", "a=b", "'quoted'"])
def test_numbers_and_plain_text_stay_as_they_are(value):
    assert to_cell(value) == str(value)


@given(st.text("'=-+@1. a"))
def test_the_reader_undoes_the_quoting(text):
    assert unquoted(to_cell(text)) == text


def test_a_field_that_the_first_item_lacks_has_its_column(tmp_path):
    items = [{"title": "a", "extra": 1}, {"title": "b", "=sale": "=1", "tags": ["x,y", "z"]}]
    assert export(tmp_path / "out.csv", items, columns=["title", "=sale", "tags"]) == [
        ["title", "'=sale", "tags", "extra"],
        ["a", "", "", "1"],
        ["b", "'=1", '["x,y", "z"]', ""],
    ]


def test_the_projects_own_choice_of_fields_wins(tmp_path):
    rows = export(tmp_path / "out.csv", [{"a": 1, "b": 2}], columns=["a", "b"], fields_to_export={"b": "B"})
    assert rows == [["B"], ["2"]]


def test_appending_writes_no_second_header(tmp_path):
    export(tmp_path / "out.csv", [{"a": 1}], "ab")
    assert export(tmp_path / "out.csv", [{"a": 2}], "ab") == [["a"], ["1"], ["2"]]


def test_a_terminal_gets_no_control_sequence():
    screen, terminal = os.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as file:
        exporter = CsvExporter(file, include_headers_line=False)
        exporter.export_item({"title": "\x1b[2J"})
        exporter.finish_exporting()
        file.flush()
        assert shown.read(9) == rb"\u001b[2J"


@pytest.mark.parametrize(
    ("item", "appended"),
    [
        ({"city": "York", "title": "Nurse"}, [["Nurse", "York"]]),
        ({"city": "York"}, [["", "York"]]),
        ({"pay": "9", "title": "Nurse"}, [["title", "city", "pay"], ["Nurse", "", "9"]]),
    ],
)
def test_appended_values_never_stand_under_another_heading(tmp_path, item, appended):
    before = export(tmp_path / "jobs.csv", [{"title": "Chef", "city": "Leeds"}])
    assert export(tmp_path / "jobs.csv", [item], mode="ab") == before + appended


def test_any_field_name_gives_well_formed_xml():
    exporter = XmlExporter(file := BytesIO())
    exporter.start_exporting()
    nested = [{"a:b": "\x1b", "<x>": "2"}]
    exporter.export_item({"Book Title": "1", "Book_Title": "2", "2nd (€)": "3", "größe": nested, "": "4"})
    exporter.finish_exporting()
    [item] = ElementTree.fromstring(file.getvalue())
    assert [(element.tag, element.text) for element in item.iter() if element.text] == [
        *(("Book_Title_", "1"), ("Book_Title", "2"), ("_2nd____", "3")),
        *(("a_b", "\ufffd"), ("_x_", "2"), ("_", "4")),
    ]

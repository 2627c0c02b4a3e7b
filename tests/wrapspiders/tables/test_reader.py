import csv
import io
from datetime import date

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wrappers import FormatError, LimitError
from wrapspiders.tables import reader
from wrapspiders.tables.reader import read_table

CLEAN = 'title,list_price\nCafé crème,"£1,299.00"\nIt’s Müller; again,€5\n'
ROWS = [
    {"title": "Café crème", "list_price": "£1,299.00"},
    {"title": "It’s Müller; again", "list_price": "€5"},
]
SEMICOLONS = 'title;list_price\nCafé crème;£1,299.00\n"It’s Müller; again";€5\n'
TABS = "title\tlist_price\nCafé crème\t£1,299.00\nIt’s Müller; again\t€5\n"
WESTERN = (
    "Charlotte Brontë|Jo Nesbø|“Dune”|£9.99|Mañana|Åsa Larsson|José Saramago|Böll|Crème brûlée|São Tomé"
    "|¿Qué?|Høeg|Hergé|Tove Jansson’s|10 µm|Jyväskylä|Perché|Großmann|§ 12|Noël|Ærø|Guðrún|Acme™|Curaçao"
)
JSON_ROWS = [str(row).replace("'", '"') for row in ROWS]


def workbook(**sheets):
    """A value is plain, or a pair of a number and its format."""
    book, data = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                cell = sheet.cell(number, column)
                cell.value, cell.number_format = value if isinstance(value, tuple) else (value, "General")
    book.save(data)
    return data.getvalue()


SAVED = {
    "clean": CLEAN.encode(),
    "semicolons": SEMICOLONS.encode(),
    "separator line": f"sep=;\n{SEMICOLONS}".encode(),
    "tabs": TABS.encode(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "Excel's Unicode text": TABS.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "carriage returns": CLEAN.replace("\n", "\r").encode(),
    "no last line break": CLEAN.rstrip().encode(),
    "blank rows": ("\n" + CLEAN.replace("\n", "\n,\n\n")).encode(),
    "title": f"My books,\n{CLEAN}".encode(),
    "title with a comma": f"Books, old and new\n\n{SEMICOLONS}".encode(),
    "title with a comma, and no gap": f"Books, old and new\n{SEMICOLONS}".encode(),
    "typed headings": CLEAN.replace("title,list_price", " TITLE , List Price").encode(),
    "spaces after commas": CLEAN.replace('e,"', 'e, "').encode(),
    "empty last column": CLEAN.replace("\n", ",\n").encode(),
    "row numbers": ',title,list_price\n0,Café crème,"£1,299.00"\n1,It’s Müller; again,€5\n'.encode(),
    "JSON Lines": "\r\n\r\n".join(JSON_ROWS).encode("utf-8-sig"),
    "code block": f"```csv\n{CLEAN}```\n".encode(),
    "comment": "\n".join(["// Books, old and new", *JSON_ROWS]).encode(),
    "comment above the header": f"# Books from the attic\n{CLEAN}".encode(),
    "comment with a comma, and a gap": f"# Books, old and new\n\n{CLEAN}".encode(),
    "header as a comment": f"# From the attic\n# {CLEAN}".encode(),
    "numbered rows": '#,title,list_price\n1,Café crème,"£1,299.00"\n2,It’s Müller; again,€5\n'.encode(),
    "workbook": workbook(Notes=[["From the attic"]], Books=[["Books"], [], *csv.reader(CLEAN.splitlines())]),
    "JSON array": f"[\n{JSON_ROWS[0]},\n{JSON_ROWS[1]}\n]".encode(),
}

REFUSED = {
    "is empty": b"\n \n",
    "has a header but no rows": b"title,price\n",
    "line 3: '299' is in column 3, which has no heading": b"title,price\nDune,9\nEmma,1,299\n",
    "line 1: there are two columns named 'tag'": b"Tag,tag\na,b\n",
    "line 2: a quotation mark opens a cell": b'title,price\n"Dune,9\nEmma,8\n',
    "a spreadsheet has rewritten the value of 'isbn' as 9.78044E+12": b"title,isbn\nDune,9.78044E+12\n",
    "save the sheet as .xlsx or CSV": b"PK\x03\x04\x14\x00",
    "the sheets 'A' and 'B' both hold a table": workbook(A=[["a", "b"], [1, 2]], B=[["c", "d"], [3, 4]]),
    "rewritten the value of 'id' as 1.23456789012346E+17": workbook(A=[["id"], [123456789012345678]]),
    "line 4: the row 'Total' seems to sum up": b"town,people\nAsh,5\nElm,7\nTotal,12\n",
    "line 3: the row 'TOTAL:' seems to sum up": b"page,title,price\na.html,Dune,$5\n,TOTAL:,$5\n",
    "line 2, column 2: not JSON": b'{"a": 1}\n{a: 2}\n',
    "line 2: expected a JSON object": b'{"a": 1}\n7\n',
    "line 1: '# title, author' may be the header or a comment": b"# title, author\nDune, Herbert\n",
    "is not a text file": b"\x89PNG\r\n\x1a\n\0\0\0",
    "too deeply nested": b'{"a":' * 100_000,
}


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "table").write_bytes(data)
        return read_table(tmp_path / "table")

    return read


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, how):
    table = read(SAVED[how])
    assert table.columns == ["title", "list_price"]
    assert [row.values for row in table.rows] == ROWS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Война и мир", "cp1251"),
        ("ノルウェイの森", "cp932"),
        *((text, "cp1252") for text in WESTERN.split("|")),
        ("Οδύσσεια του Ομήρου", "cp1253"),
        ("نجيب محفوظ", "cp1256"),
        ("紅樓夢與三國演義", "cp950"),
    ],
)
def test_a_few_words_in_a_legacy_encoding(read, text, encoding):
    assert read(f"page,title\na.html,{text}\n".encode(encoding)).rows[0].values["title"] == text


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(read, cause):
    with pytest.raises(FormatError) as refusal:
        read(REFUSED[cause])
    assert cause in str(refusal.value)


def test_rows_know_their_line_and_leave_out_blank_cells(read):
    table = read(b'name,salePrice\n\n"two\nlines",\nEmma,8\n')
    assert [(row.line, row.values) for row in table.rows] == [
        (3, {"name": "two\nlines"}),
        (5, {"name": "Emma", "salePrice": "8"}),
    ]


def test_a_workbooks_cells_read_as_they_were_typed(read):
    cells = [9780441013593, 0.1 + 0.2, (0.2, "0%"), (123, "00000"), (date(2024, 3, 15), "d/m/yy"), " a "]
    [row] = read(workbook(Books=[list("abcdef"), cells])).rows
    assert list(row.values.values()) == ["9780441013593", "0.3", "20%", "00123", "2024-03-15", "a"]


def test_total_may_be_a_value(read):
    assert len(read(b"company,seat\nShell,London\nTotal,Paris\n").rows) == 2


@pytest.mark.parametrize(
    ("data", "limit"),
    [(CLEAN.encode(), 10), (workbook(A=[["a" * 30_000]]), 20_000)],
    ids=["text", "workbook"],
)
def test_a_file_past_the_limit_is_refused(read, monkeypatch, data, limit):
    monkeypatch.setattr(reader, "TABLE_BYTES", limit)
    with pytest.raises(LimitError):
        read(data)


CELLS = st.text('ab1 ,;|"\n', min_size=1).map(str.strip).filter(bool)


@given(rows=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), separator=st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_is_read_back(read, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("left", "right"), *rows])
    assert [tuple(row.values.values()) for row in read(text.getvalue().encode()).rows] == rows


@given(data=st.binary(max_size=40) | st.text('ab,;"\n\r\0{}[]:').map(str.encode))
def test_any_bytes_give_rows_or_a_message(read, data):
    try:
        assert read(data).rows
    except FormatError as error:
        assert "table" in str(error)

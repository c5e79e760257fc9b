import csv
import io
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbdesk.errors import NbdeskError
from nbdesk.mail.mime.parse import parse
from nbdesk.mail.tables import cells
from nbdesk.mail.tables.columns import AmbiguousColumns
from tests.mail.making import SOURCES, mail, read, reasons, records, workbook, write

ROWS = [("ham", "Soup at noon"), ("spam", "Claim your prize"), ("ham", "Keys are here"), ("spam", "No checks at all")]


def spelled(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


@pytest.fixture
def table(tmp_path):
    return lambda content, name="a.csv": write(tmp_path, {name: content}) / name


def pairs(path, **columns):
    return [(record.label, record.content.text) for record in records(path, **columns)]


def numbers(path, **columns):
    return [(record.label, parse(record.content).numbers) for record in records(path, **columns)]


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(["ham", "spam"]), st.text('ab ,;|\t"\n\\é語', max_size=30)), min_size=1),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8-sig", "utf-16"]),
)
def test_any_well_formed_table_reads_back(tmp_path_factory, rows, separator, quoting, encoding):
    data = spelled([("label", "text"), *rows], delimiter=separator, quoting=quoting).encode(encoding)
    assert pairs(write(tmp_path_factory.getbasetemp(), {"any.csv": data}) / "any.csv") == rows


@pytest.mark.parametrize(
    "content",
    [
        spelled(ROWS),
        spelled(row[::-1] for row in ROWS),
        spelled([("0", "1"), *ROWS]),
        spelled([("sorte", "worte"), *ROWS]),
        "Messages\nExported:,2024-03-05\n\n" + spelled([("Category", "Message"), ROWS[0], (), ("", ""), *ROWS[1:]]),
        spelled([("", "label", "text", "label_num"), *((9 - n, *row, n % 2) for n, row in enumerate(ROWS))]),
        spelled([("label", "text"), *((n, *row) for n, row in enumerate(ROWS, 1))]),
        spelled([("Email Text", "Email Type"), *(row[::-1] for row in ROWS)]),
        spelled([("label", "text"), *ROWS[:2], ("label", "text"), *ROWS[2:]]),
        "```csv\n" + spelled([("label", "text"), *ROWS]) + "```\n",
        spelled([("label", "text"), *ROWS], lineterminator="\r"),
    ],
    ids=range(11),
)
def test_ordinary_layouts_give_the_same_rows(table, content):
    assert pairs(table(content)) == ROWS


def test_a_row_of_data_that_reads_like_a_header_stays_data(table):
    rows = [*ROWS, ("spam", "Review"), *ROWS]
    assert pairs(table(spelled(rows))) == rows


def test_text_that_spilled_into_other_cells_is_joined(table):
    assert pairs(SOURCES / "kaggle-latin1.csv")[1:3] == [
        ("spam", "Win £500 now - reply GO"),
        ("ham", "She said bring plates, cups, and a cloth"),
    ]
    assert pairs(table("text,label\nYes, I will, soon,ham\nWin it now,spam\n"))[0] == ("ham", "Yes, I will, soon")
    assert pairs(table("text\nYes, I will\nNo, not me\n")) == [(None, "Yes, I will"), (None, "No, not me")]


def test_a_stray_quote_swallows_no_rows(table):
    assert [label for label, _ in pairs(SOURCES / "unbalanced-quote.tsv")] == ["ham", "ham", "spam", "ham", "spam"]
    late = spelled([("label", "text"), *ROWS * 5000]) + 'ham,"Mind the step\n' + spelled(ROWS)
    assert pairs(table(late))[-5:] == [("ham", '"Mind the step'), *ROWS]


def test_quotes_may_be_escaped_by_backslashes(table):
    assert pairs(table('label,text\nham,"Say \\"hi\\", then go"\n')) == [("ham", 'Say "hi", then go')]


def test_european_excel_and_outlook_exports_are_understood():
    assert pairs(SOURCES / "excel-semicolon.csv")[1] == ("Rechnung", "Betrag: 12,50 €; fällig")
    first = records(SOURCES / "outlook-export.csv")[0]
    found = first.label, first.content.subject, first.content.sender_name, first.content.sender_address
    assert found == ("Events", "Stand, hall B", "Mara Quill", "mara@example.com")


def test_cells_of_whole_messages_are_parsed_however_large(table):
    raws = [mail("big", "a; b; c\n" * 100_000), mail("small")]
    path = table(spelled([("file", "message"), *((f"inbox/{n}.", raw.decode()) for n, raw in enumerate(raws))]))
    assert [record.content for record in read(path)] == raws


def test_a_cell_that_only_starts_with_a_subject_is_text(table):
    rows = [("ham", "Subject: tea\nnote: at four")]
    assert pairs(table(spelled([("label", "text"), *rows]))) == rows


def test_labels_are_stripped_and_whole_numbers_lose_their_point(table):
    path = table("label,text\n1.0,a b c\n 1 ,d e f\n,g h i\nSpam ,j k l\n")
    assert [label for label, _ in pairs(path)] == ["1", "1", None, "Spam"]


def test_endless_empty_rows_end_the_reading(table, monkeypatch):
    monkeypatch.setattr("nbdesk.mail.tables.table.MAX_EMPTY_ROWS", 100)
    assert reasons(table(spelled(ROWS) + "\n" * 200)) == ["a table with millions of empty rows"]


def test_equal_rows_are_counted(table):
    assert [record.copy for record in read(table(spelled(ROWS[:2] * 3)))] == [0, 0, 1, 1, 2, 2]


def test_unclear_columns_are_named_and_can_be_chosen(table):
    path = table("first,second,mood,size\n" + "a b c,d e f,up,big\ng h i,j k l,down,big\nm n o,p q r,up,small\n")
    with pytest.raises(AmbiguousColumns, match=r"text column of a\.csv.*“first” or “second”"):
        read(path)
    with pytest.raises(AmbiguousColumns, match=r"label column.*“mood” or “size”"):
        read(path, text=("FIRST",))
    with pytest.raises(NbdeskError, match="no column “third”"):
        read(path, text=("third",))
    assert pairs(path, text=("first", "2"), label="3")[0] == ("up", "a b c\n\nd e f")
    assert pairs(path, text=("second",), label="")[0] == (None, "d e f")


def test_ids_and_columns_that_repeat_the_label_are_no_evidence(table):
    path = table("id;length;code;species\n" + "".join(f"{n};{n},5;{n % 2};{'ab'[n % 2]}\n" for n in range(6)))
    assert numbers(path)[1] == ("b", {"length": 1.5})
    assert numbers(path, label="")[1] == (None, {"length": 1.5})
    assert parse(records(path)[1].content).subject == "1"


def test_a_repeated_label_is_noticed_in_a_long_sorted_table(table):
    path = table("size,code,class\n" + "".join(f"{n % 7}.5,{n // 3000},{'ab'[n // 3000]}\n" for n in range(6000)))
    assert numbers(path)[0] == ("a", {"size": 0.5})


def test_headerless_numbers_end_with_their_label_and_may_have_gaps(table):
    path = table("0.5,?,1\n1.5,7,1\n2.5,8,0\nnan,9,0\n", "spam.data")
    assert numbers(path)[::3] == [("1", {"Column 1": 0.5}), ("0", {"Column 2": 9})]
    assert parse(records(path)[0].content).subject == "Row 1"


def test_a_column_called_label_is_the_label_whatever_else_could_be(table):
    path = table("x,y,label\n" + "".join(f"{n % 2},{n % 3},{n % 40 + 5}\n" for n in range(60)))
    assert numbers(path)[1] == ("6", {"x": 1, "y": 1})


def test_a_translation_beside_the_text_is_no_sender(table):
    [record] = read(table("text,text_de\nSee you soon,Bis bald dann\n"))
    assert (record.content.text, record.content.sender_name) == ("See you soon", "")


def test_a_counted_word_is_not_taken_for_a_columns_role(table):
    words = ["the", "to", "class", "text", "id", "date", *(f"w{n}" for n in range(120))]
    rows = [(f"Email {n}", *((n + k) % 5 for k in range(len(words))), n % 2) for n in range(8)]
    second = records(table(spelled([("Email No.", *words, "Prediction"), *rows])))[1]
    message = parse(second.content)
    assert (second.label, message.subject, list(message.numbers)) == ("1", "Email 1", words)


def test_units_are_dropped_and_rows_that_are_no_numbers_are_reported(table):
    path = table("weight,class\n2 kg,a\n3.5 kg,a\n4 kg,b\nheavy,b\n5 kg,b\n-,\nTotal,\n")
    assert [values["weight"] for _, values in numbers(path)] == [2, 3.5, 4, 5]
    assert reasons(path) == ["no number in the column “weight”", "a row without numbers", "a row of totals"]


@pytest.mark.parametrize(
    ("cell", "comma", "value"),
    [("1,200.5", False, 1200.5), ("1.200,5", True, 1200.5), ("0.5", True, 0.5), ("(3)", False, -3), ("−2", False, -2)],
)
def test_numbers_are_read_as_spreadsheets_spell_them(cell, comma, value):
    assert cells.number(cell, comma) == value


@pytest.mark.parametrize(
    "sample",
    [
        ["2024-03-05T15:00:00+01:00"],
        ["Tue, 05 Mar 2024 14:00:00 +0000"],
        ["05/03/2024 14:00", "25/03/2024"],
        ["3/5/24 2:00 PM", "3/25/24"],
        ["1709647200000"],
    ],
)
def test_dates_are_read_in_the_order_that_the_column_shows(sample):
    assert cells.date_reader(sample)(sample[0]) == datetime(2024, 3, 5, 14, tzinfo=UTC).timestamp()


def test_a_date_of_unclear_order_is_left_out():
    assert cells.date_reader(["05/03/2024", "06/03/2024"])("05/03/2024") is None


def test_a_workbook_gives_its_largest_sheet_and_names_the_others(table):
    data = {"B2": "text", "C2": "spam", "B3": "Win it now", "C3": 1, "B4": "Tea at four", "C4": 0}
    path = table(workbook(Notes={"A1": "About"}, Data=data), "a.xlsx")
    assert pairs(path) == [("1", "Win it now"), ("0", "Tea at four")]
    assert read(path)[-1].where == "a.xlsx, sheet Notes"


def test_a_cell_in_a_far_corner_of_a_workbook_is_refused(table):
    with pytest.raises(NbdeskError, match="million cells"):
        read(table(workbook(Data={"A1": "text", "XFD1048576": "stray"}), "a.xlsx"))


@pytest.mark.parametrize("header", ["Message,Group,GroupText", "text,label,description", "sms,y,name", "a,b,c"])
def test_where_one_column_codes_the_class_and_another_names_it_the_names_are_the_label(table, header):
    rows = [(f"{text} {n}", int(label == "spam"), label.title()) for n in range(3) for label, text in ROWS]
    path = table(f"{header}\n{spelled(rows)}")
    assert pairs(path)[:2] == [("Ham", "Soup at noon 0"), ("Spam", "Claim your prize 0")]
    assert pairs(path, label="2")[0] == ("0", "Soup at noon 0")


LONG_NAMES = ["small and blue", "large and white, with a long stem and leaves that are shaped like a heart"]


@pytest.mark.parametrize("heading", ["variety of flower", "class", "GroupText"])
def test_a_few_recurring_values_beside_numbers_are_the_label_however_long(table, heading):
    rows = [(n + 0.5, LONG_NAMES[n % 2], n * 1.5) for n in range(12)]
    found = numbers(table(spelled([("length", heading, "width"), *rows])))
    assert found[1] == (LONG_NAMES[1], {"length": 1.5, "width": 1.5})


def test_a_few_recurring_values_beside_texts_are_the_label_however_long(table):
    rows = [(f"Letter number {n} about the garden", LONG_NAMES[n % 2]) for n in range(12)]
    assert pairs(table(spelled([("letter", "about"), *rows])))[1] == (LONG_NAMES[1], "Letter number 1 about the garden")


def test_a_column_that_is_named_as_the_text_stays_so_though_its_texts_recur(table):
    rows = [(text, len(text) + 0.5, label) for label, text in ROWS * 4]
    assert pairs(table(spelled([("text", "length", "label"), *rows])))[:4] == ROWS

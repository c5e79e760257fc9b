import pytest

from nbdesk.errors import NbdeskError
from tests.mail.making import read, reasons, records, write


def pairs(path):
    return [(record.label, record.content.text) for record in records(path)]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.txt"])
def test_each_object_is_a_row_whatever_the_order_of_its_keys(tmp_path, name):
    lines = (
        '\ufeff{"text":"Soup at noon\\nor later","label":0,"id":7}\r\n\n'
        '{"label": 1, "text": "Claim \\ud83d your prize\u2028now", "meta": {"seen": true}}\n'
        '{"text": "Keys are here", "label": null}'
    )
    assert pairs(write(tmp_path, {name: lines}) / name) == [
        ("0", "Soup at noon\nor later"),
        ("1", "Claim ? your prize\u2028now"),
        (None, "Keys are here"),
    ]


def test_nested_objects_and_lists_give_columns_too(tmp_path):
    line = '{"data": {"text": "Soup at noon"}, "labels": ["ham"]}\n'
    assert pairs(write(tmp_path, {"a.jsonl": line})) == [("ham", "Soup at noon")]


def test_a_line_that_is_no_object_costs_only_itself(tmp_path):
    write(tmp_path, {"a.jsonl": '{"text": "Soup at noon"}\n[1]\n{"text": "cut sh\n' + "[" * 5000 + '\n{"text": "Bye"}'})
    assert pairs(tmp_path) == [(None, "Soup at noon"), (None, "Bye")]
    assert reasons(tmp_path) == ["no JSON object"] * 3


def test_a_programs_settings_are_no_table(tmp_path):
    with pytest.raises(NbdeskError, match="neither mail nor a table"):
        read(write(tmp_path, {"a.json": '{"text": "Soup at noon"}\n'}) / "a.json")


def test_a_code_fence_and_commas_after_the_objects_do_no_harm(tmp_path):
    write(tmp_path, {"a.jsonl": '```json\n{"text": "Soup at noon"},\n{"text": "Bye"},\n```\n'})
    assert pairs(tmp_path) == [(None, "Soup at noon"), (None, "Bye")]


def test_an_array_is_refused_with_what_to_do(tmp_path):
    with pytest.raises(NbdeskError, match="saved as JSON Lines"):
        read(write(tmp_path, {"a.json": '[{"text": "Soup at noon"}]'}) / "a.json")

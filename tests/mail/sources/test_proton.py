import json

import pytest

from tests.mail.making import mail, read, shown, write, zipped

LABELS = [{"ID": "a==", "Name": "Bills", "Path": "Home/Bills", "Type": 3}, {"ID": "b==", "Name": "Red", "Type": 1}]
LABEL_IDS = {"inbox": ["5", "b==", "0"], "spam": ["4", "5"], "bill": ["5", "10", "a=="], "loose": ["5"]}
EXPORT = {"labels.json": json.dumps({"Payload": LABELS}), "odd.eml": mail("odd"), "odd.metadata.json": "{"}
for name, ids in LABEL_IDS.items():
    EXPORT[f"{name}==.eml"] = mail(name)
    EXPORT[f"{name}==.metadata.json"] = json.dumps({"Payload": {"LabelIDs": ids, "Unread": int(name == "spam")}})


@pytest.mark.parametrize("is_zipped", [False, True])
def test_protons_export_gives_each_messages_folder_and_read_mark(tmp_path, is_zipped):
    path = write(tmp_path, {"out.zip": zipped(EXPORT)}) / "out.zip" if is_zipped else write(tmp_path / "out", EXPORT)
    assert {shown(record).subject: (record.folder, record.is_read) for record in read(path)} == {
        "inbox": ("Inbox", True),
        "spam": ("Spam", False),
        "bill": ("Home/Bills", True),
        "loose": ("All Mail", True),
        "odd": ("out", None),
    }

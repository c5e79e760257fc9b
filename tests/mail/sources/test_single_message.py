from tests.mail.making import SOURCES, read, records, write


def test_an_emlx_whose_count_is_wrong_keeps_its_whole_message(tmp_path):
    data = next(SOURCES.rglob("11.emlx")).read_bytes().replace(b"\n", b"\r\n")
    [record] = read(write(tmp_path, {"1.emlx": data}))
    assert record.content.endswith(b"paid by card.\r\n")


def test_plain_text_files_are_messages_whose_names_are_no_evidence(tmp_path):
    write(
        tmp_path, {"new/1.spam.txt": "Win, now\r\nor, never", "ham/2.txt": "Subject: tea\nat four", "README.txt": "Hi"}
    )
    found = [(record.folder, record.content.subject, record.content.text) for record in records(tmp_path)]
    assert found == [("ham", "tea", "Subject: tea\nat four"), ("new", "", "Win, now\nor, never")]

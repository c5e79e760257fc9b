from nbdesk.workspace import trays


def test_a_result_comes_back_on_its_tray_or_else_directly(monkeypatch):
    monkeypatch.setattr(trays, "TRAY_BYTES", 1000)
    monkeypatch.setattr(trays, "_inherited", shared := trays.make(1))
    assert not trays.put(shared[0], bytes(2000))

    assert trays.put(shared[0], (bytes, (10,)))
    assert trays.work_on(0) is None
    assert trays.take(shared[0]) == bytes(10)

    assert trays.put(shared[0], (bytes, (2000,)))
    assert trays.work_on(0) == bytes(2000)

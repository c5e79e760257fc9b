from nbdesk.workspace.parsing import shared_buffers


def test_a_result_comes_back_on_its_tray_or_else_directly(monkeypatch):
    monkeypatch.setattr(shared_buffers, "TRAY_BYTES", 1000)
    monkeypatch.setattr(shared_buffers, "_inherited", shared := shared_buffers.make(1))
    assert not shared_buffers.put(shared[0], bytes(2000))

    assert shared_buffers.put(shared[0], (bytes, (10,)))
    assert shared_buffers.work_on(0) is None
    assert shared_buffers.take(shared[0]) == bytes(10)

    assert shared_buffers.put(shared[0], (bytes, (2000,)))
    assert shared_buffers.work_on(0) == bytes(2000)

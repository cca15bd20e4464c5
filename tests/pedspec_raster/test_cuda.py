from pedspec_raster import cuda


def test_gpu_that_a_scheduler_gave_is_tried_first(monkeypatch):
    monkeypatch.setattr(cuda, "cuda_numbers", lambda most: {0: 1, 2: 0})
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,1")
    assert cuda.egl_order(4) == [2, 0, 1, 3]
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    assert cuda.egl_order(4) == [0, 1, 2, 3]


def test_this_machines_egl_answers_and_no_device_is_dropped(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    assert sorted(cuda.egl_order(16)) == list(range(16))

"""What users rely on when `cnn` or an encoder runs on a GPU."""

import numpy as np
import pytest
from gpu import needs_gpu, torch
from polars.testing import assert_frame_equal
from tiny_encoder import write_tiny_encoder

import sociolect
from sociolect import SociolectError
from sociolect.corpus.made_up import made_up_posts
from sociolect.methods.devices import using

POSTS, NEW = made_up_posts(60, seed=0), made_up_posts(20, seed=1)


@pytest.fixture(params=["cnn", "encoder"])
def options(request, tmp_path):
    if request.param == "cnn":
        return {"method": "cnn", "settings": {"epochs": 4, "learning_rate": 0.003}}
    return {"use": write_tiny_encoder(tmp_path / "encoder", width=128)}


@needs_gpu
@pytest.mark.parametrize(("trained_on", "opened_on"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_a_model_answers_alike_on_another_device(options, trained_on, opened_on, tmp_path):
    expected = sociolect.train(POSTS, tmp_path / "model", device=trained_on, **options).predict(NEW)
    assert np.ptp(expected["gender.male"].to_numpy()) > 0.2
    answers = sociolect.load(tmp_path / "model", device=opened_on).predict(NEW)
    assert_frame_equal(answers, expected, abs_tol=1e-3)


@needs_gpu
def test_the_seed_decides_the_model_file(options, tmp_path):
    for name in "first", "second":
        sociolect.train(POSTS, tmp_path / name, device="cuda", **options)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


@needs_gpu
def test_too_little_memory_is_named_and_leaves_the_gpu_usable(options):
    model = sociolect.train(POSTS, device="cuda", **options)
    expected, many = model.predict(NEW), made_up_posts(600, seed=2)
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + (4 << 20)
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        with pytest.raises(SociolectError, match=r"too little free memory.*device='cpu'"):
            model.predict(many)
        with pytest.raises(SociolectError, match="too little free memory"):
            sociolect.train(many, device="cuda", **options)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert_frame_equal(sociolect.train(POSTS, device="cuda", **options).predict(NEW), expected)


@pytest.mark.parametrize(
    ("message", "raised"),
    [
        ("CUDA error: out of memory", SociolectError),
        ("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling cublasCreate", SociolectError),
        ("CUDA error: device-side assert triggered", RuntimeError),
    ],
)
def test_only_a_lack_of_memory_is_the_users_to_mend(message, raised):
    with pytest.raises(raised), using(torch.device("cuda:0")):
        raise RuntimeError(message)

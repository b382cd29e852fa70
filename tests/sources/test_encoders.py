import json
import shutil
from pathlib import Path

import huggingface_hub
import numpy as np
import polars as pl
import pytest
import torch
from polars.testing import assert_frame_equal
from tiny_encoder import write_tiny_encoder
from tokenizers import Tokenizer
from transformers import AutoModel

import sociolect
from sociolect import SociolectError
from sociolect.corpus.made_up import made_up_posts
from sociolect.profiler.sources import sources_for
from sociolect.sources import encoder_files, int8
from sociolect.sources.encoder import LAYERS, MOST_CHARACTERS
from sociolect.sources.network import Network

POSTS, NEW = made_up_posts(24, seed=0), made_up_posts(5, seed=1)
TEXTS = sociolect.read_corpus(NEW).texts()
STORED = Path(__file__).parent.parent / "models" / "format-2"


def opened(name):
    return sources_for(["stack"], name, "auto")[0]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return write_tiny_encoder(tmp_path_factory.mktemp("encoders") / "tiny")


@pytest.fixture
def copy(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "copy")


@pytest.fixture
def encoded(monkeypatch):
    """Every window that goes through a network, without the one that tries it."""
    windows, sums = [], Network.sums

    def counting(self, batch):
        if hasattr(self, "width"):
            windows.extend(map(tuple, batch))
        return sums(self, batch)

    monkeypatch.setattr(Network, "sums", counting)
    return windows


@pytest.mark.parametrize(("width", "tolerance"), [(16, 1e-5), (128, 0.02)])
def test_columns_are_the_mean_token_states_of_transformers(width, tolerance, tmp_path):
    folder = write_tiny_encoder(tmp_path / "encoder", width=width)
    model, tokenizer = (
        AutoModel.from_pretrained(folder),
        Tokenizer.from_file(f"{folder}/tokenizer.json"),
    )
    states = [
        model(torch.tensor([tokenizer.encode(post).ids]), output_hidden_states=True)
        .hidden_states[LAYERS][0]
        .detach()
        for post in TEXTS[0].split("\x1e")
    ]
    source = opened(folder)
    together = source.columns(TEXTS)
    assert together[0] == pytest.approx(torch.cat(states).mean(dim=0).numpy(), abs=tolerance)
    alone = np.vstack([source.columns([text]) for text in TEXTS])
    assert alone == pytest.approx(together, abs=1e-4)


def test_integers_and_their_stand_in_on_other_devices_agree(monkeypatch):
    torch.manual_seed(0)
    layer, rows = torch.nn.Linear(256, 32), torch.randn(2, 9, 256)
    rows[0, 0], rows[0, 1], layer.weight.data[0] = 0, 50, 1  # Nothing, and the largest sums.
    native = int8.Int8Linear(layer)(rows)
    monkeypatch.setattr(int8, "_has_kernel", lambda: False)
    torch.testing.assert_close(int8.Int8Linear(layer)(rows), native, atol=1e-3, rtol=1e-4)
    torch.testing.assert_close(native[1], layer(rows)[1].detach(), atol=0.3, rtol=0.02)


def test_a_long_post_is_read_in_even_windows_and_a_repeated_one_counts_each_time(tiny):
    words, source = TEXTS[0].replace("\x1e", " ").split(), opened(tiny)
    words = [word for word in words * 9 if word.isalpha()][:77]  # A window has room for 36.
    parts = [" ".join(part) for part in np.array_split(words, 3)]
    whole, repeated, *alone = source.columns(
        [" ".join(words), "\x1e".join(parts + parts[:1]), *parts]
    )
    assert whole == pytest.approx(np.average(alone, 0, [28, 28, 27]), abs=1e-5)
    assert repeated == pytest.approx(np.average(alone, 0, [56, 28, 27]), abs=1e-5)
    assert source.columns([]).shape == (0, 16)


def test_a_post_is_encoded_once_for_all_folds_targets_and_excerpts(tiny, encoded):
    sociolect.evaluate(POSTS, folds=3, use=tiny)
    assert len(encoded) == POSTS["text"].n_unique()


def test_any_text_is_encoded_at_a_bounded_cost(tiny, encoded):
    long = " ".join(f"the kayak {number}" for number in range(50_000))
    columns = opened(tiny).columns([long, "!" * 50_000, "", "[SEP] [CLS]"])
    assert np.isfinite(columns).all()
    assert MOST_CHARACTERS / 10 < sum(map(len, encoded)) < MOST_CHARACTERS / 2
    assert all(window.count(1) == window.count(2) == 1 for window in encoded)


def test_a_missing_or_changed_folder_gets_the_command_that_mends_it(copy, tiny, tmp_path):
    (tmp_path / "shared").mkdir()
    model = sociolect.train(POSTS, tmp_path / "shared/model", use=copy, targets="gender")
    expected = model.predict(NEW)
    write_tiny_encoder(copy, seed=1)
    with pytest.raises(SociolectError, match="differs from"):
        sociolect.load(tmp_path / "shared/model")
    shutil.rmtree(copy)
    with pytest.raises(SociolectError, match=f"not on this machine.*cp .*{tmp_path}/shared/copy"):
        sociolect.load(tmp_path / "shared/model")
    shutil.copytree(tiny, tmp_path / "shared/copy")
    assert_frame_equal(sociolect.load(tmp_path / "shared/model").predict(NEW), expected)


def test_only_naming_an_encoder_downloads_it(tiny, tmp_path, monkeypatch):
    repository, commit, fetched = tmp_path / "models--some--tiny", "a" * 40, []

    def download(name, file, revision=None):
        for folder in repository / "refs", repository / "snapshots" / commit:
            folder.mkdir(parents=True, exist_ok=True)
        (repository / "refs/main").write_text(commit)
        fetched.append(file)
        return shutil.copy(tiny / file, repository / "snapshots" / commit)

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    model = sociolect.train(POSTS, tmp_path / "model", use="hf:some/tiny", targets="gender")
    assert_frame_equal(sociolect.load(tmp_path / "model").predict(NEW), model.predict(NEW))
    shutil.rmtree(repository)
    with pytest.raises(SociolectError, match=f"hf download some/tiny .* --revision {commit}"):
        sociolect.load(tmp_path / "model")
    assert fetched == ["config.json", "tokenizer.json", "model.safetensors"]


def test_pickled_weights_and_an_encoders_own_code_are_never_used(copy, tiny):
    config = json.loads((copy / "config.json").read_text())
    (copy / "own.py").write_text(f"open({str(copy / 'ran')!r}, 'w')")
    config["auto_map"] = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (copy / "config.json").write_text(json.dumps(config))
    assert np.array_equal(opened(copy).columns(TEXTS), opened(tiny).columns(TEXTS))
    (copy / "config.json").write_text(json.dumps(config | {"model_type": "own"}))
    with pytest.raises(SociolectError, match="own code is never run"):
        opened(copy)
    (copy / "model.safetensors").rename(copy / "pytorch_model.bin")
    with pytest.raises(SociolectError, match=r"lacks model\.safetensors"):
        opened(copy)
    assert not (copy / "ran").exists()


def test_an_onnx_export_is_refused_by_name(copy):
    (copy / "model.safetensors").rename(copy / "model.onnx")
    with pytest.raises(SociolectError, match=r"lacks model\.safetensors.*neither from ONNX.*hf:"):
        opened(copy)


@pytest.mark.parametrize("file", encoder_files.FILES)
def test_a_damaged_encoder_is_named(copy, file):
    (copy / file).write_bytes((copy / file).read_bytes()[:100])
    with pytest.raises(SociolectError, match="copy cannot be used as an encoder"):
        opened(copy)


def test_a_missing_extra_or_device_is_named(tiny, monkeypatch):
    with pytest.raises(SociolectError, match="no device 'cuda:99'"):
        sociolect.train(POSTS, use=tiny, device="cuda:99")
    monkeypatch.setattr(encoder_files, "find_spec", lambda name: None)
    with pytest.raises(SociolectError, match=r"\[encoders\]"):
        opened(tiny)


def test_the_stored_model_with_every_kind_of_source_still_gives_its_answers():
    model = sociolect.load(STORED / "with-sources" / "stack.sociolect")
    kinds = [source.kind for source in model.fitted.context.sources]
    assert kinds == ["model", "lexicon", "encoder"]
    answers = model.predict(STORED / "made-up-posts.csv", evidence=True)
    expected = pl.read_csv(STORED / "with-sources" / "stack.csv", schema=answers.schema)
    assert_frame_equal(answers, expected, abs_tol=1e-4)


def test_a_real_encoder_from_the_hub_knows_synonyms():
    name = "hf:sentence-transformers/all-MiniLM-L6-v2"
    try:
        encoder_files.fetch(name)
    except SociolectError:
        pytest.skip("the model hub cannot be reached")
    doctor, physician, river = opened(name).columns(["my doctor", "my physician", "my river"])
    assert np.linalg.norm(doctor - physician) < 0.8 * np.linalg.norm(doctor - river)

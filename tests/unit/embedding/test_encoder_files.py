import hashlib

import pytest

from stratamem._encoder import files
from stratamem._encoder.encoder import TOKENIZER, WEIGHTS

CHECKPOINT = "model.safetensors"
WHOLE = {CHECKPOINT: b"a checkpoint", TOKENIZER: b"a tokenizer", WEIGHTS: b"A CHECKPOINT"}


class Hub:
    """Like the hub's client, it trusts its cache unless it is told to download again."""

    def __init__(self, cache):
        self.cache, self.fetched, self.cuts, self.is_away = cache, [], 0, False

    def download(self, _repo, name, *, revision, force_download):
        if force_download or not (self.cache / name).exists():
            if self.is_away:
                raise OSError("no route\nand much more")
            self.fetched.append(name)
            is_cut = name == CHECKPOINT and self.fetched.count(name) <= self.cuts
            (self.cache / name).write_bytes(WHOLE[name][: 3 if is_cut else None])
        return str(self.cache / name)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub(tmp_path)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", hub.download)
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(files, "DIGESTS", {name: hashlib.sha256(data).hexdigest() for name, data in WHOLE.items()})
    monkeypatch.setattr(files, "convert", lambda source, target: target.write_bytes(source.read_bytes().upper()))
    return hub


def is_whole(folder):
    return all((folder / name).read_bytes() == WHOLE[name] for name in (TOKENIZER, WEIGHTS))


def test_the_model_is_fetched_once_and_then_needs_neither_the_hub_nor_its_cache(hub):
    folder = files.find(files.HUB_ID)
    hub.is_away = True
    for name in hub.fetched:
        (hub.cache / name).unlink()
    assert is_whole(folder)
    assert files.find(files.HUB_ID) == files.find(str(folder)) == folder


def test_a_download_that_was_cut_off_is_fetched_again(hub):
    hub.cuts = 1
    assert is_whole(files.find(files.HUB_ID))
    assert hub.fetched.count(CHECKPOINT) == 2


def test_a_hub_that_keeps_sending_damage_leaves_no_model_until_it_stops(hub, tmp_path):
    hub.cuts = 2
    with pytest.raises(files.EncoderError, match="arrived damaged twice"):
        files.prepare(tmp_path / "model")
    assert not (tmp_path / "model" / WEIGHTS).exists()
    assert is_whole(files.prepare(tmp_path / "model"))


@pytest.mark.parametrize("damage", [b"", b"A CHECKPOINX"])
@pytest.mark.parametrize("name", [TOKENIZER, WEIGHTS])
def test_a_damaged_file_is_replaced_in_the_cache_and_named_in_a_users_folder(hub, name, damage):
    folder = files.find(files.HUB_ID)
    for path in (folder / name, folder / f"{name}.part", hub.cache / TOKENIZER, hub.cache / CHECKPOINT):
        path.write_bytes(damage)
    with pytest.raises(files.EncoderError, match=f"{name} is missing or damaged"):
        files.find(str(folder))
    assert is_whole(files.find(files.HUB_ID))


def test_with_no_network_the_error_is_one_line_that_says_what_to_do(hub):
    hub.is_away = True
    with pytest.raises(files.EncoderError, match=r"\(no route\); run `stratamem model FOLDER`"):
        files.find(files.HUB_ID)

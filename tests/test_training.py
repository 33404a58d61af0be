import os
import sys
from functools import reduce

import numpy as np
import pytest
import safetensors.numpy
import torch
from safetensors.torch import load_file

import studio
from models import clips, corpus, critic, teacher
from models.feeding import drawn
from models.head import train as head_training
from models.listener import train as listener_training
from models.muon import Muon
from models.phonotactics import train as usage_training
from models.shards import sharded
from models.skimmer import lines
from models.skimmer import train as skimmer_training
from models.synthesiser import train as synthesiser_training
from models.training import fit
from studio.bundled import weights_of
from studio.loading import shared_engine
from studio.nets.head import Head
from studio.nets.layers import Dense
from studio.nets.skimmer import Skimmer
from studio.phonotactics import Phonotactics, extended

NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")


def test_training_learns_and_resumes_from_its_checkpoint(tmp_path):
    torch.manual_seed(0)
    inputs, first, second = torch.randn(1, 32, 4), Dense(4, 4), Dense(4, 4)
    fit([first], lambda: {"error": (first(inputs) - inputs).square().mean()}, 0.02, 0.03, tmp_path / "run.pt")
    assert (first(inputs) - inputs).square().mean() < 0.5
    fit([second], lambda: pytest.fail("the time was already spent"), 0.02, 0.03, tmp_path / "run.pt")
    assert torch.equal(first.weight, second.weight)


@pytest.mark.parametrize("make", [critic.multi_resolution, critic.multi_period, critic.speech_model])
def test_a_critic_learns_to_tell_hiss_and_pushes_against_it(make):
    torch.manual_seed(0)
    real = torch.from_numpy(studio.say("The road was long and wet.").audio[None, 4800:14400])
    judge, hiss = make(), torch.tensor(0.05, requires_grad=True)
    optimiser = torch.optim.Adam(judge.parameters(), 1e-3)
    for _ in range(12):
        own, fooling = judge(real + hiss * torch.randn_like(real), real)
        optimiser.step()
        optimiser.zero_grad()
    fooling.backward()
    assert own < 0.4  # a guess costs 0.5
    assert hiss.grad > 0
    assert all(weight.grad is None for weight in judge.parameters())


@pytest.mark.parametrize("name", ["cpu", pytest.param("cuda", marks=NO_GPU)])
def test_each_step_gets_a_batch_of_its_own(name, tmp_path):
    """On a GPU most of them are replayed."""
    torch.manual_seed(0)
    device, net = torch.device(name), Dense(4, 4).to(name)
    batches = drawn(lambda random: {"x": random.normal(size=(1, 1, 4))}, device, seed=0)
    fit(
        [net],
        lambda x: {"error": (net(x["x"]) - x["x"]).square().mean()},
        0.06,
        0.02,
        tmp_path / "a.pt",
        batches,
    )
    assert torch.allclose(net.weight.cpu(), torch.eye(4), atol=0.2)  # which no single batch could teach


@pytest.mark.parametrize("shape", [(24, 40), (40, 24)])
def test_muon_steps_as_pytorchs_does(shape):
    torch.manual_seed(0)
    ours, theirs = (torch.zeros(shape, requires_grad=True) for _ in range(2))
    optimisers = Muon([ours]), torch.optim.Muon([theirs], 0.01, 0.02, 0.9, adjust_lr_fn="match_rms_adamw")
    optimisers[0].param_groups[0]["lr"] = 0.01
    for _ in range(4):
        ours.grad = theirs.grad = torch.randn(shape)
        for optimiser in optimisers:
            optimiser.step()
    assert (ours - theirs).norm() < 0.05 * theirs.norm()


def _counted(number):
    return [{"number": np.array([number, clip])} for clip in range(2)]


def test_shards_come_in_order_and_are_made_once(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    wanted = [[number, clip] for number in (2, 0, 1) for clip in range(2)]
    for make in (_counted, lambda _: pytest.fail("it was made before")):
        assert [clip["number"].tolist() for clip in sharded(tmp_path, "a", make, (2, 0, 1))] == wanted


@pytest.fixture
def options(tmp_path, monkeypatch):
    """The command line, for a small data folder."""
    for name in ("voices", "text", "speech", "singing"):
        (tmp_path / name).mkdir()
    for pack, voice in (("af_one", "wren"), ("bm_two", "rupert")):
        studio.find_voice(voice).styles.astype("<f4").tofile(tmp_path / "voices" / f"{pack}.bin")
    (tmp_path / "text" / "en.txt").write_text("It began to rain.\n" * 110)
    studio.say("The road was long and wet.").save(tmp_path / "speech" / "a.wav")
    header = "path\tcorpus\tspeaker\tsplit\n"
    (tmp_path / "speech" / "manifest.tsv").write_text(f"{header}a.wav\tvctk\ta\ttrain\nnone\tvctk\tb\tdev\n")
    (tmp_path / "singing" / "manifest.tsv").write_text(header)
    (tmp_path / "text" / "emotion.tsv").write_text("text\tlabel\n")
    options = ["train", str(tmp_path), "--work", str(tmp_path), "--shards", "1", "--minutes", "0.001"]
    monkeypatch.setattr(sys, "argv", options)
    return options


def test_the_skimmer_trains_and_reports(options, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(lines, "FOREIGN", ["en-us"])
    for name in ("SHARD", "PROBES"):
        monkeypatch.setattr(skimmer_training, name, 4)
    skimmer_training.main()
    Skimmer().load_state_dict(load_file(tmp_path / "skimmer.safetensors"))
    assert "semitones" in capsys.readouterr().out


def test_usage_is_counted_from_text(options, tmp_path):
    usage_training.main()
    usage = Phonotactics(**safetensors.numpy.load_file(tmp_path / "phonotactics.safetensors"))
    ids = shared_engine().ids
    run = reduce(extended, [ids[symbol] for symbol in "ɹˈA"], 0)
    assert usage.score(run, ids["n"]) > -1 > -3 > usage.score(run, ids["t"])


def test_the_head_and_synthesiser_train_from_a_data_folder(options, tmp_path, monkeypatch):
    monkeypatch.setattr(teacher, "SHARD_CLIPS", 2)
    monkeypatch.setattr(clips, "RECORDED_SHARDS", 1)
    synthesiser_training.main()
    monkeypatch.setattr(sys, "argv", [*options, "--imitation", "0.001", "--critics", *head_training.CRITICS])
    head_training.main()

    head = Head()
    head.load_state_dict(load_file(tmp_path / "trained-head.safetensors"))
    assert head.output.weight.abs().max() > 0  # it starts at zero
    (recording,) = clips.recordings(tmp_path)  # and never the dev speaker
    assert np.std(recording["audio"]) == pytest.approx(clips.LEVEL, rel=0.05)


def test_the_listener_goes_on_from_recordings_that_it_labels(options, tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "SHARD", 2)
    monkeypatch.setattr(corpus, "FOREIGN", ["en-us"])
    (tmp_path / "speech" / "manifest.tsv").write_text(
        "path\tcorpus\tspeaker\tsplit\tlanguage\tseconds\ttext\n"
        "a.wav\tvctk\ta\ttrain\ten\t2\tThe road was long and wet.\n"
    )
    monkeypatch.setattr(sys, "argv", [*options, "--warm", "--rough", "1"])
    listener_training.main()

    (labels,) = sharded(tmp_path, "placed-warm", pytest.fail, [0])
    symbols = {token: symbol for symbol, token in shared_engine().ids.items()}
    assert "ɹˈOd" in "".join(symbols[token] for token in labels["tokens"])
    ours, shipped = map(load_file, (tmp_path / "listener.safetensors", weights_of("listener")))
    assert 0 < (ours["input.weight"] - shipped["input.weight"]).abs().max() < 0.01

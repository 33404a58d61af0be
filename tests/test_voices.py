from collections import Counter
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import save_file

import studio
from studio import InputError, Voice, find_voice
from studio.library import named_voice


@pytest.fixture
def pack(tmp_path):
    path = tmp_path / "bm_test.bin"
    find_voice("rupert").styles.astype("<f4").tofile(path)
    return path


def test_there_are_english_voices_of_both_accents_and_sexes():
    voices = [find_voice(name) for name in studio.voices()]
    kinds = Counter((v.language, v.description.split(",")[0]) for v in voices if v.language.startswith("en"))
    assert len(kinds) == 4 and min(kinds.values()) >= 2 and kinds.total() >= 12


def test_a_blend_is_the_weighted_mean_in_the_heaviest_voices_language():
    mixed = find_voice(" Wren + rupert:3 ")
    wanted = 0.25 * find_voice("wren").style(40) + 0.75 * find_voice("rupert").style(40)
    np.testing.assert_allclose(mixed.style(40), wanted, atol=1e-6)
    assert mixed.language == "en-gb"


def test_a_saved_voice_opens_whole(tmp_path):
    path, voice = tmp_path / "a+b:1.safetensors", find_voice("wren:1+imogen:2")
    voice.save(path)
    for opened in (find_voice(path), find_voice(str(path))):
        assert np.array_equal(opened.styles, voice.styles)
        assert (opened.name, opened.language, opened.description) == (voice.name, "en-gb", "Blend")


def test_format_version_1_opens(tmp_path):
    about = {"format": "melisma-voice", "version": "1", "name": "Old", "language": "fr", "description": "Low"}
    save_file({"styles": np.full((510, 256), 0.25, np.float32)}, tmp_path / "old.safetensors", about)
    voice = Voice.load(tmp_path / "old.safetensors")
    assert (voice.name, voice.language, voice.description, voice.style(9)[0]) == ("Old", "fr", "Low", 0.25)
    save_file({"other": np.zeros(1)}, tmp_path / "new.safetensors", about | {"version": "3"})
    with pytest.raises(InputError, match="later Melisma"):
        Voice.load(tmp_path / "new.safetensors")


def test_a_kokoro_pack_is_found_by_path_or_in_the_users_folder(pack, monkeypatch):
    assert np.array_equal(studio.say("Quite so.", pack).audio, studio.say("Quite so.", "rupert").audio)
    assert find_voice(f"{pack}:2+wren").language == "en-gb"
    monkeypatch.setenv("MELISMA_VOICES", str(pack.parent))
    assert studio.voices()[-1] == "bm_test"
    assert named_voice("bm_test").language == "en-gb"


def test_a_kokoro_name_is_fetched_from_the_hub(pack, monkeypatch):
    asked = []
    monkeypatch.setattr("studio.hub.fetch", lambda name, _: asked.append(name) or pack)
    assert np.array_equal(find_voice("bm_george").styles, find_voice(pack).styles)
    assert asked == ["voices/bm_george.bin"]


def test_text_cannot_name_a_file(pack):
    with pytest.raises(InputError, match="no voice called"):
        studio.say(f"[voice:{pack}] Hello.")


@pytest.mark.parametrize("suffix", [".bin", ".safetensors", ".pt"])
@pytest.mark.parametrize(
    "content", [b"", b"not a voice", b"\xff" * (510 * 1024)], ids=["empty", "text", "nan"]
)
def test_a_broken_file_is_named(tmp_path, suffix, content):
    path = tmp_path / f"broken{suffix}"
    path.write_bytes(content)
    with pytest.raises(InputError, match="broken"):
        find_voice(path)


@pytest.mark.parametrize("recipe", ["", "wren+", "wren:0+silas:0", "wren:-1+silas", "wren:1.2.3", "gone.bin"])
def test_a_bad_recipe_is_refused(recipe):
    with pytest.raises(InputError):
        find_voice(recipe)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["wren", "milo", "+", ":", "2", ".", " ", "-", "9" * 50, "/", "\0"]), max_size=8)
)
def test_any_recipe_gives_a_sound_voice_or_a_message(parts):
    with suppress(InputError):
        assert np.isfinite(find_voice("".join(parts)).styles).all()

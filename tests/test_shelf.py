import os
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio import InputError, Voice
from studio.files import ExistsError
from studio.library import find_voice, named_voice, voices
from studio.shelf import Shelf, user_shelf
from studio.text.markup import check_markup


def flat(value):
    return replace(named_voice("wren"), name="Flat", styles=np.full((510, 256), value, np.float32))


def value(voice):
    return voice.style(1)[0]


def files(shelf):
    return sorted(path.name for path in shelf.folder.iterdir())


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    monkeypatch.setenv("MELISMA_VOICES", str(tmp_path / "not" / "yet"))
    return user_shelf()


def test_the_default_folder_is_the_platforms_and_is_made_on_the_first_save(tmp_path, monkeypatch):
    monkeypatch.delenv("MELISMA_VOICES")
    monkeypatch.setattr("studio.library.user_data_path", lambda name, appauthor: tmp_path / name)
    assert (user_shelf().names(), voices()[-1], list(tmp_path.iterdir())) == ([], "wren", [])
    user_shelf().save(flat(1))
    assert user_shelf().path("flat") == tmp_path / "melisma" / "voices" / "Flat.safetensors"
    assert (voices()[-1], value(find_voice("flat"))) == ("Flat", 1)


@pytest.mark.parametrize(
    "name", ["My voice", "Zoë", "민지", "山田 花子", "Dr. O'Neil Jr.", "Straße", "🐱", "2"]
)
def test_a_name_is_found_however_it_is_typed(shelf, name):
    assert shelf.save(flat(1), f" {unicodedata.normalize('NFD', name)}\n").name == name
    assert shelf.names() == [name]
    for typed in (name.upper(), unicodedata.normalize("NFD", name), name.replace(" ", "\u3000")):
        assert shelf.load(typed).name == find_voice(typed).name == name
    shelf.save(flat(0), "zero")
    assert value(named_voice(f"{name}:1+zero:3")) == 0.25


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["", "  ", "a" * 61], "1 to 60"),
        (["../a", "a/b", "a\\b", "C:a", "a+b", "[a]", "who?", "a\0", "a\u202e", "a\ud800"], "cannot contain"),
        ([".a", "..", "-"], "cannot start"),
        (["me.wav", "me.BIN", "me.safetensors"], "extension"),
        (["Default", "CON", "nul.txt", "com1", "LPT²"], "reserved"),
        (["Wren", "af_heart"], "built-in"),
    ],
)
def test_what_cannot_be_a_name_is_refused(shelf, names, cause):
    for name in names:
        with pytest.raises(InputError, match=cause):
            shelf.save(flat(1), name)
    assert not shelf.folder.exists()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text(max_size=70) | st.text("aA. /~é\u0301ßİ𠮷", max_size=70))
def test_any_name_is_refused_or_works_in_markup(tmp_path_factory, name):
    shelf = Shelf(tmp_path_factory.mktemp("shelf"))
    try:
        saved = shelf.save(flat(1), name)
    except InputError:
        assert files(shelf) == []
        return
    found = []
    with shelf.visible():
        check_markup(f"[voice:{saved.name}]", lambda tag: found.append(named_voice(tag).name))
    assert found == shelf.names() == [saved.name]
    shelf.delete(name)
    assert files(shelf) == []


def test_a_voice_is_overwritten_only_when_asked(shelf):
    shelf.save(flat(1), "Mia")
    with pytest.raises(ExistsError, match="'Mia' already"):
        shelf.save(flat(2), "MIA")
    assert value(named_voice("mia")) == 1
    shelf.save(flat(2), "MIA", overwrite=True)
    assert (value(named_voice("mia")), files(shelf)) == (2, ["MIA.safetensors"])


def test_one_of_many_savers_wins(shelf):
    with ThreadPoolExecutor(4) as pool:
        tries = [
            pool.submit(shelf.save, flat(n), name) for n, name in enumerate(["mia", "Mia", "MIA", "mia"])
        ]
    (winner,) = [attempt.result() for attempt in tries if not attempt.exception()]
    assert (value(shelf.load("mia")), len(files(shelf))) == (value(winner), 1)


def test_renaming_and_deleting(shelf):
    shelf.save(flat(1), "a")
    shelf.save(flat(2), "b")
    for old, new in [("a", "B"), ("a", "wren"), ("gone", "c"), ("wren", "c")]:
        with pytest.raises(InputError):
            shelf.rename(old, new)
    shelf.rename("a", "A")
    shelf.rename("b", "c")
    assert files(shelf) == ["A.safetensors", "c.safetensors"]
    assert [(v.name, value(v)) for v in map(Voice.load, map(shelf.path, "ac"))] == [("A", 1), ("c", 2)]
    shelf.delete("a")
    assert shelf.names() == ["c"]
    with pytest.raises(InputError, match="no voice called"):
        named_voice("a")


def test_a_pack_keeps_its_language_when_renamed(shelf):
    shelf.folder.mkdir(parents=True)
    flat(1).styles.tofile(shelf.folder / "ff_mine.bin")
    assert shelf.rename("ff_mine", "Mine").language == "fr"
    assert files(shelf) == ["Mine.safetensors"]


def test_a_name_reaches_nothing_outside_the_shelf(shelf):
    shelf.save(flat(1))
    inner = Shelf(shelf.folder / "inner")
    inner.save(flat(2), "own")
    for name in ("../Flat", str(shelf.path("flat")), "*"):
        for action in (inner.load, inner.delete, inner.path):
            with pytest.raises(InputError, match="no saved voice"):
                action(name)


def test_a_file_is_read_again_only_when_it_changes(shelf):
    shelf.save(flat(1))
    assert named_voice("flat") is named_voice("FLAT")
    state = shelf.path("flat").stat()
    shelf.save(flat(2), overwrite=True)
    os.utime(shelf.path("flat"), ns=(state.st_atime_ns, state.st_mtime_ns))  # as on a coarse clock
    assert value(named_voice("flat")) == 2


def test_a_visitor_sees_their_own_shelf_and_no_other(shelf, tmp_path):
    shelf.save(flat(1), "mine")
    shelf.save(flat(1), "host")
    visitor = Shelf(tmp_path / "visitor")
    visitor.save(flat(2), "mine")
    with visitor.visible(), ThreadPoolExecutor(1) as elsewhere:
        assert (value(named_voice("mine")), voices()[-2:]) == (2, ["wren", "mine"])
        assert value(elsewhere.submit(named_voice, "mine").result()) == 1
        with pytest.raises(InputError, match="no voice called"):
            named_voice("host")
    assert value(named_voice("mine")) == 1

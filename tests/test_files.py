import errno
import os
import stat

import pytest

from studio.errors import InputError
from studio.files import ExistsError, extension, reading, replacing

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "take.wav"
    path.write_text("old")
    return path


def write(path, text="new"):
    with replacing(path) as draft:
        draft.write_text(text)


def test_the_target_changes_only_at_the_end(old):
    with replacing(str(old)) as draft:
        draft.write_text("new")
        assert (draft.parent, draft.suffix, old.read_text()) == (old.parent, ".wav", "old")
    assert (old.read_text(), list(old.parent.iterdir())) == ("new", [old])


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt),
        (ConnectionResetError(errno.ECONNRESET, "Not about this file"), ConnectionResetError),
        (OSError(errno.ENOSPC, "No space left on device"), InputError),
    ],
)
def test_a_failure_leaves_the_older_file_alone(old, failure, raised):
    with pytest.raises(raised), replacing(old) as draft:
        draft.write_text("half")
        raise failure
    assert (old.read_text(), list(old.parent.iterdir())) == ("old", [old])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing/a.wav", "does not exist"),
        (".", "names a folder"),
        ("new/", "names a folder"),
        ("take.wav/a.wav", "Cannot write"),
        ("n" * 300 + ".wav", "Cannot write"),
        ("a\0.wav", "not a file name"),
    ],
)
def test_a_bad_target_is_refused_on_entry(old, name, cause):
    with pytest.raises(InputError, match=cause), replacing(f"{old.parent}/{name}"):
        pytest.fail("entered")
    assert list(old.parent.iterdir()) == [old]


def test_a_read_only_file_is_kept(old, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # permissions alone would not stop root
    with pytest.raises(InputError, match="read-only"):
        write(old)


@posix_only
def test_a_name_of_the_greatest_length_works(tmp_path):
    write(path := tmp_path / ("n" * 251 + ".wav"))
    assert path.read_text() == "new"


@posix_only
def test_a_pipe_is_never_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.wav")
    with pytest.raises(InputError, match="device or a pipe"):
        write(pipe)
    assert pipe.is_fifo()


@posix_only
def test_writes_through_a_link(old):
    (link := old.with_name("link.wav")).symlink_to(old.name)
    write(link)
    assert link.is_symlink() and old.read_text() == "new"


@posix_only
def test_permissions_are_ordinary_or_those_of_the_older_file(old):
    write(new := old.with_name("new.wav"))
    assert new.stat().st_mode == old.stat().st_mode
    old.chmod(0o600)
    write(old)
    assert stat.S_IMODE(old.stat().st_mode) == 0o600


@pytest.mark.parametrize(("name", "cause"), [("missing.txt", "no such file"), (".", "is a folder")])
def test_reading_names_the_cause(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause), reading(tmp_path / name):
        pass


def test_extension_ignores_case_and_lists_the_choices():
    assert extension("A.WAV", (".wav", ".ogg"), "a sound") == ".wav"
    with pytest.raises(InputError, match=r"\.wav, \.ogg"):
        extension("a.m4a", (".wav", ".ogg"), "a sound")


@pytest.mark.parametrize("links", [True, False])
def test_without_overwrite_even_a_file_that_appears_meanwhile_stays(tmp_path, monkeypatch, links):
    def unsupported(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    if not links:
        monkeypatch.setattr("pathlib.Path.hardlink_to", unsupported)
    path = tmp_path / "voice"
    with pytest.raises(ExistsError, match="exists already"), replacing(path, overwrite=False) as slow:
        slow.write_text("slow")
        with replacing(path, overwrite=False) as quick:
            quick.write_text("quick")
    with pytest.raises(ExistsError), replacing(path, overwrite=False):
        pytest.fail("No work should start.")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("quick", [path])

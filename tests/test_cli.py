import io
import json
import os
import signal
import subprocess
import sys
import time

import pytest
import soundfile

from studio.cli import main


@pytest.fixture
def melisma(monkeypatch, tmp_path, capfdbinary):
    """Runs the command here, in an empty folder. Gives its exit code or message, and its output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["melisma", *arguments])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, capfdbinary.readouterr().out

    return run


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.ogg"])
def test_say_writes_each_format(melisma, name):
    assert melisma("say", "Hello there.", "-o", name, "--sample-rate", "44100")[0] == 0
    audio, rate = soundfile.read(name)
    assert rate == 44100 and 0.6 < len(audio) / rate < 1.6 and audio.std() > 0.03


def test_say_reads_a_file_or_standard_input_alike(melisma, tmp_path):
    (tmp_path / "in.md").write_text("# Café\n\nIt opens at 9am.", encoding="utf-8")
    melisma("say", "--file", "in.md", "-o", "file.wav", "--captions", "w.json", "--captions", "w.srt")
    melisma("say", "-o", "pipe.wav", stdin=(tmp_path / "in.md").read_bytes())
    assert (tmp_path / "file.wav").read_bytes() == (tmp_path / "pipe.wav").read_bytes()
    words = json.loads((tmp_path / "w.json").read_text(encoding="utf-8"))["words"]
    assert [word["text"] for word in words] == ["Café", "It", "opens", "at", "9am"]
    assert "It opens at 9am." in (tmp_path / "w.srt").read_text(encoding="utf-8")


def test_say_streams_one_wav_to_standard_output(melisma):
    code, output = melisma("say", "The doors open at dusk.\n\nBring a warm coat.", "-o", "-")
    assert code == 0 and output.count(b"RIFF") == 1
    assert 3 < len(soundfile.read(io.BytesIO(output))[0]) / 24_000 < 5


def test_say_fits_a_duration_and_dubs_subtitles(melisma, tmp_path):
    melisma("say", "Hello there, friend.", "--duration", "1.5", "-o", "fit.wav")
    (tmp_path / "in.srt").write_text("1\n00:00:02,000 --> 00:00:03,500\nHello there.\n")
    melisma("say", "-f", "in.srt", "-o", "dub.wav")
    assert [soundfile.info(name).duration for name in ("fit.wav", "dub.wav")] == [1.5, 3.5]
    assert "would replace" in melisma("say", "-f", "in.srt", "-o", "dub.wav", "--captions", "./in.srt")[0]


def test_phonemes_shows_words_and_ipa_and_follows_the_users_list(melisma, tmp_path):
    (tmp_path / "list.txt").write_text("SQL = sequel")
    _, output = melisma("phonemes", "SQL, 2 days.", "--pronunciations", "list.txt")
    assert output.decode().splitlines() == ["sequel two days", "sˈikwəl, tˈu dˈeɪz."]


def test_voices_lists_names_first(melisma):
    assert {b"wren", b"rupert"} < {line.split()[0] for line in melisma("voices")[1].splitlines()}
    assert len(melisma("voices", "--kokoro")[1].split()) == 54


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["", "-o", "a.wav"], "nothing to say"),
        (["Hi.", "-o", "a.wav", "-v", "nobody"], "no voice called 'nobody'"),
        (["Hi.", "-o", "missing/a.wav"], "does not exist"),
        (["Hi.", "-o", "a.xyz"], ".wav"),
        (["Hi.", "-o", "a.wav", "--captions", "a.doc"], ".srt"),
        (["Hi.", "-f", "a.txt", "-o", "a.wav"], "not both"),
        (["-f", "gone.txt", "-o", "a.wav"], "gone.txt"),
        (["Привет", "-o", "a.wav"], "Cyrillic"),
    ],
)
def test_a_mistake_is_one_sentence_and_leaves_no_file(melisma, tmp_path, arguments, cause):
    message, _ = melisma("say", *arguments)
    assert cause in message and "\n" not in message
    assert not list(tmp_path.iterdir())


def test_reading_text_needs_no_torch_and_no_utf8_locale():
    program = (
        "import sys, atexit; atexit.register(lambda: print('torch' in sys.modules)); import studio.__main__"
    )
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = subprocess.run(
        [sys.executable, "-c", program, "phonemes", "she"], capture_output=True, env=plain
    )
    assert result.stdout.decode().split() == ["she", "ʃi.", "False"]


def test_a_killed_command_leaves_the_old_file(tmp_path):
    target = tmp_path / "book.wav"
    target.write_bytes(b"old")
    command = [sys.executable, "-m", "studio", "say", "It went on and on for ever. " * 2000, "-o", target]
    with subprocess.Popen(command) as process:
        while process.poll() is None and sum(path.stat().st_size for path in tmp_path.iterdir()) < 50_000:
            time.sleep(0.05)
        process.terminate()
    assert process.returncode != 0
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


TUNE = "X:1\nM:4/4\nL:1/4\nQ:1/4=120\nK:C\nz C D E | G4 |\nw: lit-tle _ boat\n"


def test_notes_shows_a_score_and_sing_sings_it(melisma, tmp_path):
    (tmp_path / "tune.abc").write_text(TUNE)
    rows = [line.split("\t") for line in melisma("notes", "tune.abc")[1].decode().splitlines()]
    assert rows == [
        ["0.500", "0.500", "60", "lit-"],
        ["1.000", "0.500", "62", "tle"],
        ["1.500", "0.500", "64", "_"],
        ["2.000", "2.000", "67", "boat"],
    ]
    assert (
        melisma(
            "sing",
            "tune.abc",
            "-o",
            "a.wav",
            "--tempo",
            "2",
            "--lyrics",
            "one two three four",
            "--captions",
            "a.srt",
        )[0]
        == 0
    )
    assert soundfile.info("a.wav").duration == pytest.approx(2.05, abs=0.01)
    assert "one two three four" in (tmp_path / "a.srt").read_text()

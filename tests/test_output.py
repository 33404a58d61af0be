import io
import subprocess
import sys
import tracemalloc
import wave
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from studio.audio import output
from studio.audio.output import FORMATS, SAMPLE_RATES, audio_writer, wav_bytes, wav_stream
from studio.errors import InputError

RATE = 24000
PHASE = 2 * np.pi * 220 * np.arange(RATE) / RATE
SWELL = (0.5 * np.sin(PHASE) * np.hanning(RATE)).astype(np.float32)


def save(path, chunks, sample_rate=None):
    with audio_writer(path, RATE, sample_rate) as write:
        for chunk in chunks:
            write(chunk)
    return soundfile.read(path, dtype="float32")[0]


@pytest.mark.parametrize("rate", SAMPLE_RATES)
@pytest.mark.parametrize("suffix", FORMATS)
def test_chunks_come_back_as_the_whole_sound_with_a_tag(tmp_path, suffix, rate):
    path = tmp_path / f"비밀{suffix.upper()}"
    audio = save(path, np.split(SWELL, [0, 1, 700, 9001]), rate)
    tolerance = 1e-4 if suffix in (".wav", ".flac") else 0.03
    np.testing.assert_allclose(audio, soxr.resample(SWELL, RATE, rate), atol=tolerance)
    with soundfile.SoundFile(path) as file:
        assert (file.format, file.samplerate) == (suffix[1:].upper(), rate)
        assert file.comment == "Synthetic speech made with Melisma"
    assert "비밀".encode() not in path.read_bytes()


@pytest.mark.parametrize("suffix", FORMATS)
def test_no_audio_still_gives_a_valid_file(tmp_path, suffix):
    assert len(save(tmp_path / f"a{suffix}", [])) <= 1


def test_mp3_has_the_bit_rate_that_acx_asks_for(tmp_path):
    save(path := tmp_path / "a.mp3", [SWELL] * 5, 44100)
    assert path.stat().st_size * 8 / 5 == pytest.approx(192000, rel=0.03)


def test_one_long_write_does_not_crash_vorbis(tmp_path):
    assert len(save(tmp_path / "a.ogg", [np.zeros(100 * RATE, np.float32)])) == 100 * RATE


@pytest.mark.parametrize("rate", SAMPLE_RATES)
def test_a_full_scale_sound_neither_clips_nor_clicks_however_it_is_cut(tmp_path, rate):
    square = np.sign(np.cos(PHASE)) * np.linspace(1, 1.5, RATE)
    audio = save(tmp_path / "a.wav", [square], rate)
    assert 0.7 < np.abs(audio).max() < 0.99
    assert np.abs(audio[[0, 1, -2, -1]]).max() < 0.002
    np.testing.assert_allclose(save(tmp_path / "b.wav", np.array_split(square, 77), rate), audio, atol=1e-4)


def test_memory_stays_flat(tmp_path):
    tracemalloc.start()
    with audio_writer(tmp_path / "a.wav", RATE, 48000) as write:
        for _ in range(60):
            write(SWELL)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3e6  # the sound is 11 MB


@pytest.mark.parametrize(
    ("name", "rate", "cause"),
    [("a.m4a", None, ".flac"), ("a", None, ".wav"), ("a.wav", 22050, "44100"), ("a.wav", 0, "44100")],
)
def test_a_wrong_format_is_refused_on_entry(tmp_path, name, rate, cause):
    with pytest.raises(InputError, match=cause), audio_writer(tmp_path / name, RATE, rate):
        pytest.fail("entered")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_interruption_leaves_nothing(tmp_path, suffix):
    with pytest.raises(KeyboardInterrupt), audio_writer(tmp_path / f"a{suffix}", RATE) as write:
        write(SWELL)
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("share", [0.001, 0.5, 0.999])
@pytest.mark.parametrize("suffix", FORMATS)
def test_running_out_of_room_is_noticed_to_the_last_byte(tmp_path, suffix, share):
    resource = pytest.importorskip("resource")
    save(path := tmp_path / f"a{suffix}", [SWELL])
    whole = path.read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(InputError, match="too large"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(len(whole) * share), limits[1]))
        try:
            save(path, [SWELL])
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (whole, [path])


def test_a_wav_past_its_limit_points_to_flac(tmp_path, monkeypatch):
    monkeypatch.setattr(output, "_MAX_WAV_DATA", 1000)
    with pytest.raises(InputError, match=r"4 GB.*\.flac"):
        save(tmp_path / "a.wav", [SWELL])


def test_a_stream_has_one_header_and_plays_to_the_end():
    data = b"".join(wav_stream([SWELL] * 3, RATE, 48000))
    assert data.count(b"RIFF") == 1
    with soundfile.SoundFile(io.BytesIO(data)) as file:
        assert (len(file.read()), file.comment) == (3 * 48000, output.COMMENT)
    with wave.open(io.BytesIO(data)) as file:
        assert len(file.readframes(10**6)) == 2 * 3 * 48000


def test_a_stream_sends_each_chunk_before_asking_for_the_next():
    sent = []

    def chunks():
        yield SWELL
        assert sum(map(len, sent)) > 2 * 0.97 * RATE

    for piece in wav_stream(chunks(), RATE):
        sent.append(piece)


def test_a_stream_refuses_a_wrong_rate_at_once():
    with pytest.raises(InputError):
        wav_stream([], RATE, 8000)


def test_wav_bytes_equal_the_file(tmp_path):
    save(path := tmp_path / "a.wav", [SWELL])
    data = wav_bytes(SWELL, RATE)
    assert data == path.read_bytes()
    assert int.from_bytes(data[4:8], "little") == len(data) - 8


def test_file_handling_imports_nothing_slow():
    modules = "studio.audio.output, studio.captions, studio.text.documents, studio.text.subtitles"
    code = f"import sys, {modules}; assert not {{'torch', 'scipy'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[1])

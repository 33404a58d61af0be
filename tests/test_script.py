"""Scripts: markup to words and back, their sound, suggestions and projects."""

import itertools
import json
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import studio
from studio import InputError, Script
from studio.score.project import open_project, save_project
from studio.script import performing
from studio.script.direction import HELD, Direction
from studio.text.markup import without_tags

TESTS = Path(__file__).parent
CLIPS = {"Anna": {"sad-1": 0.6, "angry-2": 0.3}}


def read(text, **options):
    return [word for sentence in studio.phonemes(text, **options) for word in sentence.words]


def test_emphasis_and_clips_hold_until_changed():
    found = read(
        "a [emphasis][like:anna] b [Emphasis: 50%][like:ANNA:0.5] c [emphasis:0][sad] d", clips=CLIPS
    )
    assert [(word.delivery.emphasis, word.delivery.feeling) for word in found] == [
        (0, None),
        (1, (("angry-2", 0.3), ("sad-1", 0.6))),
        (0.5, (("angry-2", 0.15), ("sad-1", 0.3))),
        (0, (("sad", 1),)),
    ]
    assert [word.text for word in read("[emphasis added] [like]")] == ["emphasis", "added", "like"]
    assert [word.text for word in read("[sad][sic] [a][ref]")] == ["sic", "a"]


@pytest.mark.parametrize("call", [studio.phonemes, Script])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Go [rate:fast] on", r"^\[rate:fast\] at line 1, column 4 cannot be used. Give a rate from 0.5"),
        ("\ufeffa [sic]\r\n\r\nﬁ\u200b…\t[emphasis:3]", r"\[emphasis:3\] at line 3, column 5 "),
        ("\x1b[1m好［sad］\n好［pitch：高］", "line 2, column 2 .* semitones"),
        ("See [the [sad:x] guide](a.html)", "column 10 .* not an emotion"),
        ("a\n[voice:wrenn] b", "line 2, column 1 .* did you mean 'wren'"),
        ("a [like:me.wav] b", "column 3 .* no clip called 'me.wav': choose from Anna"),
        ("a [like:anna:9] b", "column 3 .* from 0 to 2"),
        ("a [x](/aǃa/)", "column 3 .*“ǃ”"),
        ("a [pause:40] [pause:40]", "column 14 .* add up"),
    ],
)
def test_a_mistake_says_where_it_is(call, text, message):
    with pytest.raises(InputError, match=message):
        call(text, clips=CLIPS)


def test_tags_do_not_choose_the_voice():
    assert read("[happy] はい [sad] [angry] [whisper]")[0].language == "ja"
    assert Script("[happy] はい [sad] [angry] [whisper]").settings.voice.name == "haruka"


@pytest.mark.parametrize(
    ("text", "phrase", "changes", "expected"),
    [
        ("It cost $25 then.", "$25", {"rate": 0.8}, "It cost [rate:0.8] $25 [rate:1] then."),
        ("Run 3.5 km now.", "3.5 km", {"emphasis": 1}, "Run [emphasis] 3.5 km [emphasis:0] now."),
        ('He said, "Go."\n\n# No', "go", {"pitch": 2}, 'He said, [pitch:+2] "Go."\n\n# [pitch:0] No'),
        ("我今天很高兴。", "高兴", {"emotion": "happy"}, "我今天很[happy]高兴。"),
        ("雨が降る。風も", "降る", {"emotion": "sad:50%"}, "雨が[sad:0.5]降る。[emotion:default]風も"),
        ("a [lead](/lɛd/) pipe", "lead", {"pause": 0.5}, "a [lead](/lɛd/) [pause:0.5s] pipe"),
        ("Go on.\n", "go on", {"pause": 1}, "Go on. [pause:1s]\n"),
        ("a [pause:300ms] b [Sad:50%] c", "a", {"rate": 1}, "a [pause:300ms] b [Sad:50%] c"),
        ("[sad] a [sad] b [happy][sad] c [rate:2]", "a", {}, "[sad] a b c"),
        ("[sad]\na[pause:1]b", "a b", {"emotion": None, "pause": None}, "a b"),
        ("[sad:0.6+angry:0.2] a", "a", {"strength": 0.4}, "[angry:0.1+sad:0.3] a"),
        ("a b", "b", {"emotion": "like:anna", "strength": 0.5}, "a [like:Anna:0.5] b"),
        (
            "<!-- go -->\n- [x] go x",
            "go",
            {"voice": "silas"},
            "<!-- go -->\n- [x] [voice:silas] go [voice:default] x",
        ),
        ("Another, not me", "not", {"rate": 2}, "Another, [rate:2] not [rate:1] me"),
    ],
)
def test_directing_writes_the_fewest_tags_and_keeps_the_rest(text, phrase, changes, expected):
    assert Script(text, clips=CLIPS).directed(phrase, **changes).text == expected


@pytest.mark.parametrize(
    ("words", "changes", "message"),
    [
        (9, {}, "words 0 to 1"),
        ("c", {}, "does not have"),
        (0, {"rate": "fast"}, "0.5 to 2"),
        (0, {"speed": 2}, "no 'speed'"),
        (0, {"voice": "wren] hi [voice:silas"}, "not the name"),
        (0, {"emotion": "like:nobody"}, "no clip"),
        (0, {"emotion": "sadd"}, "did you mean"),
    ],
)
def test_a_wrong_direction_is_refused(words, changes, message):
    with pytest.raises(InputError, match=message):
        Script("a b").directed(words, **changes)


MIXED = (
    "the Rain Dr. fell I $25 3.5 km 9am-5pm well-known café cafe\u0301 ﬁne isn’t 我很高兴 雨が降る 안녕 "
    'laptop이 नमस्ते . , ! ? " ( ) — 。 * ** # - | & \\ 🎉 &amp; <b> www.a.com [w](/wɝd/) <!--a-->'
)
PIECES = [*MIXED.split(), "[a link](a.html)", " [sic]", *" " * 6, "\n", "\r\n\r\n", "\t"]
TAGS = ["[sad]", "[rate:1.5] ", " [pause:300ms] ", "[emphasis]", "[voice:silas] ", "[neutral]\n"]
CHANGES = st.fixed_dictionaries(
    {},
    optional={
        "emotion": st.sampled_from([None, "neutral", "sad", "happy:0.6+angry:0.3", "like:anna:0.5"]),
        "strength": st.floats(0, 2),
        "rate": st.floats(0.5, 2),
        "pitch": st.integers(-12, 12),
        "emphasis": st.sampled_from([0, 0.5, 1]),
        "pause": st.none() | st.floats(0, 5),
    },
)


def script_of(pieces):
    return st.lists(st.sampled_from(pieces), max_size=20).map(lambda some: "Go " + "".join(some))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(script_of(PIECES), st.data())
def test_any_directions_come_back_and_leave_the_text_as_it_was(text, data):
    script = Script(text, clips=CLIPS)
    edits = [(index, data.draw(CHANGES)) for index in range(len(script.words))]
    wanted = [Direction().changed(changes, script.clips) for _, changes in edits]
    directed = script.edited(edits)
    assert [word.direction for word in directed.words] == wanted
    assert [word.parts for word in directed.words] == [word.parts for word in script.words]
    assert directed.plain == text
    assert directed.directed(slice(None), **dict.fromkeys([*HELD, "pause"])).text == text


@settings(derandomize=True, deadline=None, max_examples=150)
@given(script_of(PIECES + TAGS * 3))
def test_rewriting_changes_no_direction_and_settles_at_once(text):
    script = Script(text)
    tidied = script.edited([])
    assert [(word.text, word.direction) for word in tidied.words] == [
        (word.text, word.direction) for word in script.words
    ]
    assert tidied.edited([]).text == tidied.text
    assert "".join(without_tags(tidied.text).split()) == "".join(without_tags(text).split())


def test_the_markup_means_the_same_to_say():
    script = Script("Pay $25, “now”. 我很高兴。\n\nThe [end](/ɛnd/).", clips=CLIPS)
    edits = [(index, {"rate": 1 + index / 10, "pause": index}) for index in range(len(script.words) - 1)]
    script = script.edited(edits).directed("now", emotion="like:anna", voice="silas")
    ours = [replace(word, pause=None) for sentence in script.sentences for word in sentence.words]
    assert [replace(word, pause=None) for word in read(script.text, clips=CLIPS)] == ours


def test_an_edit_speaks_only_its_sentence_again(begun):
    script = Script("No. Go on. [voice:silas] Why?\n\nIt is late.")
    before = script.say()
    begun.clear()
    after = script.directed("go on", emotion="sad", rate=0.7, pause=1).say()
    assert begun == ["Go on."]
    head, tail = (round(24000 * seconds) for seconds in (before.words[0].end, before.words[3].start))
    assert np.array_equal(before.audio[:head], after.audio[:head])
    assert np.array_equal(before.audio[tail:], after.audio[tail - len(before.audio) :])
    assert after.words[3].start - after.words[2].end == pytest.approx(1, abs=0.02)
    assert [sentence.text for sentence in after.sentences] == ["No.", "Go on.", "Why?", "It is late."]


@pytest.fixture
def begun(monkeypatch):
    """The texts that reach the engine, from a memory that starts empty."""
    texts, speak = [], performing.speak
    monkeypatch.setattr(performing, "_spoken", {})
    monkeypatch.setattr(performing, "speak", lambda some, how: texts.append(some[0].text) or speak(some, how))
    return texts


def test_sentences_made_side_by_side_sound_as_they_do_alone(begun):
    texts = ["Go on.", "Is it [pause:0.2s] late?", "[sad] It is.", "Go on."]
    pieces = [
        piece for piece in Script(" ".join(f"[neutral] {one}" for one in texts)).stream() if piece.words
    ]
    assert sorted(begun) == ["Go on.", "Is it late?", "It is."]
    performing._spoken.clear()
    alone = [piece for text in texts for piece in Script(f"[neutral] {text}").stream()]
    assert [piece.words[0].sentence for piece in pieces] == [0, 1, 1, 2, 3]
    assert all(np.array_equal(one.audio, other.audio) for one, other in zip(pieces, alone, strict=True))


@pytest.mark.skipif(torch.get_num_threads() < 2, reason="It takes two cores.")
def test_new_sentences_are_made_at_the_same_time(monkeypatch):
    both, speak = threading.Barrier(2, timeout=60), performing.speak
    monkeypatch.setattr(performing, "_spoken", {})
    monkeypatch.setattr(performing, "speak", lambda some, how: (both.wait(), speak(some, how))[1])
    assert len(Script("Go on. Why?").say().sentences) == 2


def test_a_stream_that_is_closed_leaves_the_rest_unspoken(begun):
    pieces = Script(" ".join(f"Take {number}." for number in range(100))).stream()
    assert next(pieces).words[0].text == "Take"
    pieces.close()
    assert len(begun) < 40


def test_a_huge_sentence_is_made_as_it_is_read(monkeypatch):
    def huge(some, how):
        for count in range(100):
            made.append(count)
            yield piece

    made, piece, speak = [], studio.say("Go."), performing.speak
    monkeypatch.setattr(performing, "_spoken", {})
    monkeypatch.setattr(
        performing, "speak", lambda some, how: (huge if len(some[0].words) > 9 else speak)(some, how)
    )
    pieces = Script("Wait. We go " + "on and " * 200 + "on. Stop.").stream()
    assert len(list(itertools.islice(pieces, 5))) == 5 and len(made) < 5


def test_suggestions_go_by_clause_and_leave_the_rest_alone():
    text = "The train leaves at six. I love this place, but I am so sorry it closed. [neutral] I hate you."
    emotions = {word.text: word.direction.emotion for word in Script(text).suggested().words}
    assert [str(emotions[word]).partition(":")[0] for word in ("train", "place", "closed", "hate")] == [
        "None",
        "happy",
        "sad",
        "neutral",
    ]
    assert Script("Sorry, so sad. 我很高兴。", language="de").suggested().text == "Sorry, so sad. 我很高兴。"


def test_a_project_keeps_both_halves_whichever_is_saved(tmp_path):
    song = open_project(TESTS / "version-1.melisma")
    save_project(path := tmp_path / "both.melisma", *song)
    with pytest.raises(InputError, match="no script, only a song"):
        studio.open_script(path)
    studio.save_script(path, Script("[like:anna] Hi.", "wren:2+silas", clips=CLIPS, seed=3))
    save_project(path, song.scores[:1], {})
    studio.save_script(path, script := studio.open_script(path))
    assert (script.text, script.voice, script.settings.seed) == ("[like:anna] Hi.", "wren:2+silas", 3)
    assert open_project(path).scores == song.scores[:1]
    with pytest.raises(InputError, match="by name"):
        studio.save_script(path, Script("Hi.", studio.adjusted(studio.find_voice("wren"), pitch=2)))


def test_a_project_cannot_name_a_file(tmp_path):
    studio.find_voice("wren").save(voice := tmp_path / "v.safetensors")
    for script in ({"voice": str(voice)}, {"clips": {"a": "a.wav"}}):
        project = {"format": "melisma-project", "version": 2, "script": {"text": "Hi."} | script}
        (path := tmp_path / "a.melisma").write_text(json.dumps(project))
        with pytest.raises(InputError, match=r"no voice called|not valid at 'clips a'"):
            studio.open_script(path)


def test_a_version_2_project_opens_whole_and_the_command_speaks_it(tmp_path):
    script = studio.open_script(path := TESTS / "version-2.melisma")  # never to be saved again
    assert script.words[2].direction == Direction("silas", "like:Anna:0.5", 0.8, 2, 1, 0.3)
    assert (script.settings.seed, script.settings.transitions, script.voice) == (3, "cross-fade", "imogen")
    assert open_project(path).scores[0].title == "Day"
    command = [sys.executable, "-m", "studio", "say", "--file", path, "-o", tmp_path / "a.wav"]
    subprocess.run(command, cwd=TESTS.parent, check=True)
    assert np.allclose(soundfile.read(tmp_path / "a.wav")[0], script.say().audio, atol=1e-3)

"""The Emotion tab."""

from collections import deque
from collections.abc import Iterable, Mapping

import gradio as gr
import soundfile

import studio
from studio.audio.input import Recording
from studio.emotion import EMOTIONS, MOODS, STRONGEST, TOKEN_NAMES, Feeling
from studio.library import DEFAULTS, named_voice
from studio.script.places import Places
from studio.ui import clips, drafts, feelings, sending, takes
from studio.ui.desks import Desk, Desks, Reference
from studio.ui.examples import TO_FEEL
from studio.ui.reel import LONGEST_TEXT, Reel
from studio.ui.voices import voice_list
from studio.ui.warmup import Warmup
from studio.ui.widgets import Notice, Values, announce, bench, go_button, news, widget
from studio.voice import Voice
from studio.work import Steps, report

TAB = "emotion"
FIRST = {"happy": 1.0}
NEUTRAL = "Neutral"


class _Reading(Reel):
    def __init__(self, desk: Desk, label: str, origin: object) -> None:
        super().__init__(desk.folder, None, "clip", label)
        self.origin = origin


class EmotionTab:
    def __init__(self, desks: Desks, warmup: Warmup, notice: Notice) -> None:
        self._desks, self._warmup = desks, warmup
        self.sliders: dict[str, gr.Slider] = {}  # by the name of the emotion or token
        with bench(TAB):
            with gr.Column(elem_classes="controls"):
                self._lay_out_controls()
            with gr.Column(elem_classes="results"):
                self.pair, self.view = widget("compare"), widget("feeling")
        sliders = set(self.sliders.values())
        announce([slider.change for slider in sliders], "feeling")
        on, setting = notice.on, {*sliders, self.view}
        on(
            [self.button.click, self.pair.submit],
            self._compare,
            {self.line, self.voice, *sliders},
            {self.pair},
        )
        on([self.pair.upload], self._listen, set(), {self.pair})
        on([self.pair.apply], self._follow_reference, set(), {*setting, self.tokens})
        on([button.click for button in self.presets], self._preset, set(), setting)
        on([self.view.submit], self._show, sliders, {self.view})
        sending.accept_text(notice, "Emotion", {self.line}, lambda text: {self.line: text})

    def _lay_out_controls(self) -> None:
        self.line = gr.Textbox(TO_FEEL, label="Line", lines=2, max_lines=2, elem_id="line")
        self.voice = voice_list("Voice", DEFAULTS["en-us"], leads=True)
        with gr.Column(elem_classes="sliders"):
            for name in EMOTIONS[1:]:
                most = 1 if name == "whisper" else STRONGEST
                self.sliders[name] = gr.Slider(0, most, FIRST.get(name, 0), step=0.05, label=name.title())
        with gr.Row(elem_id="presets"):
            self.presets = {gr.Button(name.title(), size="sm"): name for name in EMOTIONS}
        self.button = go_button("Compare", "feel")
        hint = "Anyone, in any language. It sets the style tokens, and is deleted."
        clips.clip_input("reference", "reference-", "Or take the emotion from a recording", hint)
        self.tokens = gr.Accordion("Style tokens", open=False, elem_id="tokens", elem_classes="drawer")
        with self.tokens, gr.Column(elem_classes="sliders"):
            for name in TOKEN_NAMES:
                self.sliders[name] = gr.Slider(0, STRONGEST, 0, step=0.01, label=name)

    def _strengths(self, values: Values) -> dict[str, float]:
        return {name: values[slider] for name, slider in self.sliders.items()}

    def _compare(self, values: Values, request: gr.Request, event: gr.EventData) -> Values:
        """The widget asks for the first pair itself, which is not played."""
        desk, voice = self._desks.of(request.session_hash, TAB), named_voice(values[self.voice] or "")
        feeling, _ = feelings.within_limit(self._strengths(values))
        line = values[self.line] or ""
        readings = {
            label: studio.stream(line, voice, emotion=dict(one))
            for label, one in [(NEUTRAL, ()), (feelings.markup(feeling), feeling)]
        }
        steps = _side_by_side(desk, self._warmup, readings, _origin(line, voice))
        if is_asked := event.target is self.button:
            steps = _remembered(desk, steps, f"{feelings.markup(feeling)} {values[self.line]}", voice.name)
        desk.start("Speaking", steps)
        return {self.pair: news(desk=desk.token, play=is_asked)}

    def _listen(self, _: Values, request: gr.Request) -> Values:
        desk = self._desks.of(request.session_hash, TAB)
        for clip in clips.held(desk, "reference"):
            recording = soundfile.read(clip.path, dtype="float32")
            desk.fill("reference", [])
            desk.start("Listening", _sense(desk, self._warmup, clip.label, recording))
        return {self.pair: news(desk=desk.token, listening=True)}

    def _follow_reference(self, _: Values, request: gr.Request) -> Values:
        reference = self._desks.of(request.session_hash, TAB).reference
        return self._set(reference.strengths if reference else {}, request) | {
            self.tokens: gr.update(open=True)
        }

    def _preset(self, _: Values, request: gr.Request, event: gr.EventData) -> Values:
        self._desks.of(request.session_hash, TAB).reference = None
        return self._set({self.presets[event.target]: 1}, request)  # type: ignore[index]

    def _set(self, strengths: Mapping[str, float], request: gr.Request) -> Values:
        """With the view, since sliders in a closed drawer tell of no change."""
        values = {slider: strengths.get(name, 0) for name, slider in self.sliders.items()}
        return values | self._show(values, request)

    def _show(self, values: Values, request: gr.Request) -> Values:
        feeling, note = feelings.within_limit(self._strengths(values))
        deque(self._warmup.wait(), 0)
        reference = self._desks.of(request.session_hash, TAB).reference
        return {self.view: news(note=note, **_view(feeling, reference))}


def _view(feeling: Feeling, reference: Reference | None) -> dict[str, object]:
    from studio.emoting import embedding, representatives  # which imports PyTorch

    attention = reference.attention if reference else representatives()[1]
    return {
        "markup": feelings.markup(feeling),
        "places": feelings.places(embedding(feeling)),
        "moods": MOODS,
        "attention": attention.tolist(),
        "reference": reference and {"label": reference.label, "chances": reference.chances.tolist()},
    }


def _origin(line: str, voice: Voice) -> object:
    """Equal for lines whose neutral takes are the same. A name in a tag may come to mean another voice."""
    if len(line) > LONGEST_TEXT or any(one.tag.name == "voice" for one in Places(line).tags):
        return object()
    return line, voice.identity


def _side_by_side(
    desk: Desk, warmup: Warmup, readings: Mapping[str, Iterable[studio.Take]], origin: object
) -> Steps:
    """The old pair gives way only to a whole new one, and lends it a neutral take that would be the same."""
    yield from warmup.wait()
    alike = [old for old in desk.trays.get("pair", []) if isinstance(old, _Reading) and old.origin == origin]
    openings = {old.label: old.audio(0, old.samples) for old in alike if old.label == NEUTRAL}
    for label, pieces in readings.items():
        if label not in openings:
            openings[label] = yield from takes.opening(pieces, len(openings) / len(readings))
    desk.check_room()
    reels = [_Reading(desk, label, origin) for label in openings]
    for reel, audio in zip(reels, openings.values(), strict=True):
        reel.append_sound(audio)
    desk.fill("pair", reels)


def _remembered(desk: Desk, steps: Steps, text: str, voice: str) -> Steps:
    """The emotional one of the pair goes into the history."""
    yield from steps
    for reel in desk.trays["pair"][-1:]:
        reel.text, reel.voices = text[:LONGEST_TEXT], {voice: None}
        desk.remember(reel)


def _sense(desk: Desk, warmup: Warmup, label: str, recording: Recording) -> Steps:
    yield from warmup.wait()
    from studio.sensing import sensed, token_strengths

    drafts.fetch_listener()
    report(0, "Listening")
    chances, attention = sensed(recording)
    yield 1.0
    desk.reference = Reference(label, chances, attention, token_strengths(chances, attention))

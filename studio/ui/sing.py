"""The Sing tab."""

from typing import Any

import gradio as gr

from studio.errors import InputError
from studio.library import named_voice
from studio.score.model import Score
from studio.score.project import as_data, from_data
from studio.singer.lyrics import lyric
from studio.singer.rendition import SINGERS
from studio.singing import WIDEST_TRANSPOSE, stream_song, suggested_transpose
from studio.ui import jobs, scores
from studio.ui.backing import BackingPicker
from studio.ui.desks import Desks
from studio.ui.feelings import EmotionPicker
from studio.ui.tunes import tunes
from studio.ui.voices import AUTO, VoicePicker, can_hold, preview_of
from studio.ui.warmup import Warmup
from studio.ui.widgets import Notice, Values, announce, bench, go_button, news, widget
from studio.voice import Voice

PREFIX = "sing-"  # of the ids of widgets that Speak has too


class SingTab:
    """The score lives in the browser, and comes with each event that needs it."""

    def __init__(self, desks: Desks, warmup: Warmup, notice: Notice) -> None:
        self._desks, self._warmup, self._notice = desks, warmup, notice
        examples = tunes()
        with bench("sing", "song"):
            with gr.Column(elem_classes="controls"):
                widget("lyrics")
                with gr.Row(elem_id="tunes"):
                    self.examples = {gr.Button(tune.title, size="sm"): tune for tune in examples}
                self.voices = VoicePicker(PREFIX)
                self._lay_out_manner()
                self.button = go_button("Sing", "sing")
                with gr.Accordion("Emotion and singer", open=False, elem_classes="drawer"):
                    self._lay_out_character()
                with gr.Accordion("Backing track", open=False, elem_classes="drawer"):
                    self.backing = BackingPicker(desks, notice)
                with gr.Accordion("Blend two voices", open=False, elem_classes="drawer"):
                    self.voices.add_blend()
            with gr.Column(elem_classes="results"):
                start = {"first": as_data(examples[0]), "largest": scores.LARGEST_READ}
                self.score = widget("score", value=start)
                self.player = widget("player", PREFIX)
        self._connect()

    def _lay_out_manner(self) -> None:
        """`manner` holds the controls by the names of `stream_song`'s options."""
        with gr.Row(elem_classes="line"):
            tempo = gr.Slider(0.25, 4, 1, step=0.05, label="Tempo ×")
            self.transpose = gr.Slider(-WIDEST_TRANSPOSE, WIDEST_TRANSPOSE, 0, step=1, label="Transpose")
        self.octave = widget("octave")
        self.manner: dict[str, Any] = {"tempo": tempo, "transpose": self.transpose}
        with gr.Row(elem_classes="line"):
            self.manner["vibrato"] = gr.Slider(0, 2, 1, step=0.05, label="Vibrato")
            self.manner["breathiness"] = gr.Slider(0, 1, 0, step=0.05, label="Breathiness")
        with gr.Row(elem_classes="line"):
            self.manner["expression"] = gr.Slider(0, 2, 1, step=0.05, label="Expression")
            self.manner["accompaniment"] = gr.Checkbox(True, label="Accompaniment", elem_id="accompany")

    def _lay_out_character(self) -> None:
        self.emotion = EmotionPicker()
        ways = list(zip(["Learned from real singers", "By rules"], SINGERS, strict=True))
        self.manner["singer"] = gr.Dropdown(ways, value=SINGERS[0], label="Singer", filterable=False)

    def _connect(self) -> None:
        voices, on = self.voices, self._notice.on
        self._saved = (
            self.manner
            | self.emotion.controls
            | self.backing.controls
            | {
                "voice": voices.first,
                "blend": voices.second,
                "share": voices.share,
                "language": voices.language,
            }
        )
        controls, singer = set(self._saved.values()), {*voices.inputs, self.transpose}
        announce([self.button.click], "sing")
        announce([control.change for control in singer], "singer")  # type: ignore[attr-defined]
        on([self.score.submit], self._sing, controls, {self.player, self.score})
        on([self.score.download], self._save, controls, {self.score})
        on([self.score.apply], self._restore, controls, controls)
        on([voices.preview.play], self._preview, voices.inputs, {voices.preview})
        on([self.octave.submit], self._suggest, singer, {self.octave})
        on([button.click for button in self.examples], self._example, singer, {self.score, voices.language})
        on([self.octave.apply], self._move, singer, {self.transpose})

    def _example(self, _: Values, event: gr.EventData) -> Values:
        tune = self.examples[event.target]  # type: ignore[index]
        return {self.score: news(score=as_data(tune)), self.voices.language: AUTO}

    def _sing(self, values: Values, request: gr.Request, event: gr.EventData) -> Values:
        parts = scores.sent_scores(event.scores)
        others = (named_voice(str(name)) if name else None for name in event.voices[1:])
        options = {name: values[control] for name, control in self.manner.items()}
        pieces = stream_song(
            parts,
            [self._voice(values, parts[0]), *others],
            language=self.voices.chosen_language(values),
            follow=event.follow,
            emotion=self.emotion.chosen(values),
            **options,
            **self.backing.options(values, request),
        )
        desk = self._desks.of(request.session_hash, "sing")
        seconds = max(part.notes[-1].end for part in parts) / options["tempo"]
        desk.start("Singing", jobs.record_song(desk, self._warmup, seconds, pieces))
        return {self.player: news(desk=desk.token), self.score: news(how=options)}

    def _preview(self, values: Values, event: gr.EventData) -> Values:
        recipe = self.voices.recipe(values, event.text, event.language)
        return {self.voices.preview: preview_of(self._warmup, recipe)}

    def _suggest(self, values: Values, event: gr.EventData) -> Values:
        """A mistake waits for Sing, since the score may be half made."""
        try:
            score = from_data(event.score)
            voice = self._voice(values, score)
            advice = {"suggested": suggested_transpose(score, voice), "transpose": values[self.transpose]}
        except InputError:
            return {self.octave: news()}
        return {
            self.octave: news(**advice, voice=voice.name.title() if voice.name.isalpha() else "This voice")
        }

    def _move(self, _: Values, event: gr.EventData) -> Values:
        return {self.transpose: event.semitones}

    def _save(self, values: Values, event: gr.EventData) -> Values:
        settings = {
            name: values[control] for name, control in self._saved.items() if values[control] is not None
        }
        settings |= {f"voice {number}": name for number, name in enumerate(event.voices[1:], 2) if name}
        return {self.score: news(project=scores.project_file(event.scores, settings))}

    def _restore(self, _: Values, request: gr.Request, event: gr.EventData) -> Values:
        restored, refused = {}, []
        for name, control in self._saved.items():
            value = event.settings.get(name, control.value)
            if can_hold(control, value):
                restored[control] = value
            else:
                refused.append(f"{name} {value!r:.40}")
        if refused:
            text = f"The project is open, but these of its settings are not available: {', '.join(refused)}."
            restored[self._notice.widget] = news(text=text)
        elif self.backing.is_missing(track := restored[self.backing.name], request):
            text = f"A project does not hold its backing track: open '{track}' again under Backing track."
            restored[self._notice.widget] = news(text=text)
        return restored

    def _voice(self, values: Values, score: Score) -> Voice:
        """As an object, since the API would take a string for a path."""
        return named_voice(self.voices.recipe(values, lyric(score.notes), score.language))

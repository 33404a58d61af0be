"""Widgets of our own. Each is NAME.html and NAME.js in the assets, and its value is data for the script."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import gradio as gr
from gradio.context import LocalContext

from studio.bundled import ASSETS
from studio.errors import InputError
from studio.ui.desks import visitor_known
from studio.ui.shelves import Shelves

UI = ASSETS / "ui"
PREFIX = "melisma"  # of every route of ours
KEPT = "kept"  # the class of a widget whose value comes back after a reload

_TELL_FAILURE = """() => {
    const detail = "That did not work: the server's log has the details.";
    document.dispatchEvent(new CustomEvent("melisma-notice", { detail }));
}"""

Values = dict[Any, Any]  # by component: what a handler is given, and what it changes


def widget(name: str, prefix: str = "", value: Any = None, kept: bool = False) -> gr.HTML:
    """Gradio runs a template as code, so it is static and no value ever enters it.

    A widget that is on the page twice needs a `prefix` for its id.
    """
    script = f"""
        [element.dataset.mounting, element.inert] = ["", true];
        const initial = JSON.parse(JSON.stringify(props.value ?? null));
        import(new URL("{PREFIX}/ui/mounting.js", document.baseURI)).then(({{ start }}) => {{
            const onValue = (show) => {{
                const changed = () => props.value && show(JSON.parse(JSON.stringify(props.value)));
                watch("value", changed);
                changed();
            }};
            start("{name}", {{ element, initial, onValue, trigger }});
        }});
    """
    return gr.HTML(
        value,
        html_template=_html(name),
        js_on_load=script,
        apply_default_css=False,
        elem_id=prefix + name,
        elem_classes=[f"{name}-widget", *[KEPT] * kept],
    )


def bench(tab: str, *classes: str) -> gr.Row:
    """A tab's controls and results. Its widgets share a deck, which finds the tab's desk by this name."""
    return gr.Row(elem_id=f"bench-{tab}", elem_classes=["bench", *classes])


def go_button(label: str, elem_id: str) -> gr.Button:
    """Ctrl+Enter presses the one that is in sight."""
    return gr.Button(label, variant="primary", elem_id=elem_id, elem_classes="go")


def fragment(name: str) -> gr.HTML:
    """Fixed HTML with no script."""
    return gr.HTML(html_template=_html(name), js_on_load=None, apply_default_css=False, elem_id=name)


def _html(name: str) -> str:
    return (UI / f"{name}.html").read_text(encoding="utf-8")


def news(**value: Any) -> dict[str, Any]:
    """A widget's value that counts as a change even when it repeats the last."""
    return value | {"nonce": secrets.token_hex(4)}


def clamp_sliders() -> None:
    """As the browser does on leaving one. Gradio would fail on a half-typed number, such as a lone sign."""

    def clamped(slider: gr.Slider, payload: float | None) -> float:
        return min(max(payload or 0, slider.minimum), slider.maximum)

    # On the class, since Gradio makes a session's own copy of each output that a handler leaves alone.
    gr.Slider.preprocess = clamped  # type: ignore[assignment]


def announce(triggers: list[Any], name: str) -> None:
    """Pass Gradio's events on to the widgets' scripts, as one event of the document."""
    gr.on(triggers, js=f"() => {{ document.dispatchEvent(new Event('melisma-{name}')) }}")


class Notice:
    """The one place where a mistake is explained. Gradio's own toasts would render the user's HTML.

    Since every handler passes through here, this is also where each is given its visitor's shelf.
    """

    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves
        self.widget, self.visit = widget("notice"), widget("visit")
        self.readers: dict[str, tuple[set[Any], Callable[[str], Values]]] = {}  # see `sending.accept_text`

    @contextmanager
    def visiting(self, key: object) -> Iterator[None]:
        request = LocalContext.request.get(None)
        with self._shelves.of(key, request.headers if request else {}).visible(), visitor_known(key):
            yield

    def on(
        self, triggers: list[Any], handler: Callable[..., Values], inputs: set[Any], outputs: set[Any]
    ) -> None:
        """Run a handler on these events. An InputError is shown, and changes nothing else."""

        @wraps(handler)
        def explained(values: Values, *arguments: Any) -> Values:
            visit = values[self.visit]
            try:
                with self.visiting(visit.get("key") if isinstance(visit, dict) else None):
                    return handler(values, *arguments)
            except InputError as error:
                return {self.widget: news(text=str(error))}

        gr.on(
            triggers,
            explained,
            {*inputs, self.visit},
            [*outputs, self.widget],
            queue=False,
            show_progress="hidden",
            trigger_mode="always_last",
            api_visibility="private",
        ).failure(fn=None, js=_TELL_FAILURE)

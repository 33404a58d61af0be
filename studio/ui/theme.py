"""Gradio's controls in the page's colours, which page.css sets for light and dark."""

from typing import Any

import gradio as gr
from gradio.routes import templates
from jinja2.ext import Extension

from studio.ui.widgets import PREFIX, UI

_PAPER, _PAPER_DARK = "#eef2f0", "#0d1514"  # also painted before the style sheet arrives
_SHEETS = ("page", "sing", "voices", "emotion", "history", "direct")
# Gradio leaves the stopwatch of its loading screen running on every frame, for as long as the page is open.
_NO_STOPWATCH = r"""<script>{
    const request = requestAnimationFrame, stopwatch = /^\(\)=>\{.{1,20}performance\.now\(\)-.{1,20}\/1e3\),/;
    window.requestAnimationFrame = (step) => (stopwatch.test(step) ? 0 : request(step));
}</script>"""
# The style sheet holds these buttons from the pointer until the widgets work. This holds them from the keys.
_HOLD = """<script>addEventListener("click", (event) => {
    const button = event.target.closest?.(".go, .open-history");
    if (button && getComputedStyle(button).pointerEvents === "none") event.stopImmediatePropagation();
}, true)</script>"""
_COLOURS = {
    "ink": "body_text_color accordion_text_color button_secondary_text_color "
    "button_secondary_text_color_hover",
    "muted": "body_text_color_subdued block_title_text_color block_info_text_color input_placeholder_color",
    "card": "background_fill_primary input_background_fill input_background_fill_focus "
    "button_secondary_background_fill",
    "wash": "background_fill_secondary color_accent_soft button_secondary_background_fill_hover",
    "line": "border_color_primary input_border_color button_secondary_border_color",
    "accent": "checkbox_background_color_selected checkbox_border_color_selected checkbox_border_color_focus "
    "slider_color border_color_accent input_border_color_focus button_primary_background_fill "
    "button_primary_border_color button_secondary_border_color_hover",
    "accent-strong": "button_primary_background_fill_hover button_primary_border_color_hover",
    "on-accent": "button_primary_text_color button_primary_text_color_hover",
    "none": "block_background_fill block_border_color",
}


class _EarlyScript(Extension):
    """Gradio adds `head` only after its own scripts have run."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return source.replace("<head>", f"<head>{{% raw %}}{_NO_STOPWATCH}{_HOLD}{{% endraw %}}", 1)


def launch_options() -> dict[str, Any]:
    templates.env.add_extension(_EarlyScript)
    sheets = (f'<link rel="stylesheet" href="{PREFIX}/ui/{name}.css">' for name in _SHEETS)
    return {
        "theme": _theme(),
        "head": "".join(sheets),  # as `css`, Gradio would rewrite them
        "favicon_path": UI / "icon.svg",
        "footer_links": [],
    }


def _theme() -> gr.themes.Base:
    colours = {
        name + scheme: f"var(--{colour})"
        for colour, names in _COLOURS.items()
        for name in names.split()
        for scheme in ("", "_dark")
    }
    theme = gr.themes.Base(font=["Plex", "Segoe UI", "sans-serif"], font_mono=["Consolas", "monospace"])
    return theme.set(
        **colours,
        body_background_fill=_PAPER,
        body_background_fill_dark=_PAPER_DARK,
        color_accent="var(--accent)",
        block_border_width="0px",
        block_padding="0px",
        block_radius="0px",
        block_title_text_size="13px",
        block_title_text_weight="600",
        form_gap_width="12px",
        layout_gap="12px",
        input_border_width="1px",
        input_radius="10px",
        input_shadow_focus="0 0 0 1px var(--accent)",
        input_shadow_focus_dark="0 0 0 1px var(--accent)",
        button_border_width="1px",
        button_large_radius="12px",
        button_small_radius="999px",
        button_small_text_weight="400",
    )

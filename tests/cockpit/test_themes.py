import re

import pytest
from rich.color import Color as TerminalColour
from textual.color import Color

from holdco.cockpit import app, user_settings
from holdco.cockpit.colours import nearest_of_256
from holdco.cockpit.themes import shipped_themes
from tests.cockpit.founder import cockpit

THEMES = {theme.name: theme.to_color_system().generate() for theme in shipped_themes()}
TEXT = ["foreground", "text-muted", "primary", "success", "warning", "error"]


def contrast(one, other):
    """As WCAG 2 defines it."""

    def luminance(colour):
        parts = Color.parse(colour).normalized
        red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue

    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def test_the_measure_agrees_with_known_ratios():
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    assert contrast("#777777", "#ffffff") == pytest.approx(4.48, abs=0.01)


@pytest.mark.parametrize("name", ["dark", "light", "high-contrast", "colour-blind"])
def test_every_text_colour_is_readable_on_every_background(name):
    colours, least = THEMES[name], 7 if name == "high-contrast" else 4.5
    for background in ("background", "surface", "panel"):
        for text in TEXT:
            assert contrast(colours[text], colours[background]) >= least, (text, background)
    assert contrast(colours["border-blurred"], colours["background"]) >= 3


@pytest.mark.parametrize("name", THEMES)
def test_at_256_colours_text_is_still_readable_and_the_selection_stands_out(name):
    def reduced(colour):
        number = nearest_of_256(Color.parse(THEMES[name][colour]).rgb)
        return TerminalColour.from_ansi(number).get_truecolor().hex

    for background in ("background", "surface", "panel"):
        for text in TEXT:
            assert contrast(reduced(text), reduced(background)) >= 4, (text, background)
    assert reduced("panel") not in (reduced("background"), reduced("surface"))
    assert len({*map(reduced, TEXT)}) == len(TEXT)


def segment_with(founder, text):
    strips = founder.app.screen._compositor.render_strips()
    return next(segment for strip in strips for segment in strip if text in segment.text)


def colour_of(founder, text):
    return segment_with(founder, text).style.color.triplet.hex


@pytest.mark.parametrize(
    ("environment", "allowed"),
    [
        ({"TERM": "xterm-256color"}, r"[34]8;5;\d+"),
        ({"TERM": "xterm"}, r"3[1-69]|49"),
        ({"NO_COLOR": "1"}, r"39|49"),
    ],
    ids=["256", "16", "none"],
)
async def test_with_fewer_colours_the_selection_and_the_focus_still_show(
    morning, monkeypatch, environment, allowed
):
    monkeypatch.delenv("COLORTERM")
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    async with cockpit(morning.desk) as founder:
        selected, other = (segment_with(founder, text).style for text in ("▌", "Q-002"))
        assert (selected.bgcolor, selected.reverse) != (other.bgcolor, other.reverse)
        if "256" not in environment.get("TERM", ""):
            assert "┏" in founder.pane("FounderQueue")
            assert "┏" not in founder.pane("Portfolio")
            assert segment_with(founder, "Founder queue").style.reverse
            assert not segment_with(founder, "Portfolio").style.reverse
        for key in ("1", "b"):
            await founder.press(key)
            for strip in founder.app.screen._compositor.render_strips():
                for style in filter(None, (segment.style for segment in strip)):
                    codes = style.color.get_ansi_codes() if style.color else ("39",)
                    assert re.fullmatch(f"39|{allowed}", ";".join(codes))
                    assert re.fullmatch(allowed, ";".join(style.bgcolor.get_ansi_codes(foreground=False)))


def write_theme(name, text):
    folder = user_settings.folder() / "themes"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".draft").write_text(text)
    (folder / ".draft").replace(folder / f"{name}.toml")


async def test_the_founders_theme_loads_live_survives_a_bad_edit_and_is_remembered(morning, monkeypatch):
    monkeypatch.setattr(app, "POLL_SECONDS", 0.01)
    async with cockpit(morning.desk, (120, 30)) as founder:
        write_theme("moss", '[colours]\nmuted = "#88cc88"')
        await founder.until(lambda: "moss" in founder.app.themes.names)
        await founder.command("theme moss")
        await founder.until(lambda: colour_of(founder, "today") == "#88cc88")
        write_theme("moss", '[colours]\nmuted = "#cc88cc"\n')
        await founder.until(lambda: colour_of(founder, "today") == "#cc88cc")
        write_theme("moss", '[colours]\nmuted = "greenish"')
        await founder.sees("Theme moss is not loaded: muted is 'greenish', and should be like")
        assert colour_of(founder, "today") == "#cc88cc"
    write_theme("moss", "dark = false")
    again = app.Cockpit(morning.desk)
    assert (again.theme, again.current_theme.background) == ("moss", "#fbfaf7")


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("mine", "[colours\n", "line 1"),
        ("mine", "[colors]", "a table [colours]"),
        ("mine", '[colours]\nacent = "#000000"', "acent is not one of background, surface"),
        ("my theme", "", "name the file with"),
        ("other", "", "There is no theme mine. There are colour-blind, dark, high-contrast, light, other."),
    ],
)
def test_a_theme_that_cannot_be_used_says_why_once_and_leaves_the_default(stage, name, text, said):
    write_theme(name, text)
    user_settings.remember_theme("mine")
    opened = app.Cockpit(stage.desk)
    assert said in opened.themes.follow()
    assert (opened.themes.follow(), opened.theme) == (None, "dark")

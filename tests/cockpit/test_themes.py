import pytest
from textual.color import Color

from holdco.cockpit.themes import shipped_themes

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

import random
from collections import Counter
from pathlib import Path

import pytest
from rich.cells import cell_len

from holdco.cockpit.cells import drawable
from holdco.cockpit.widgets.markdown import Markdown, MarkdownSource
from holdco.cockpit.widgets.paragraphs import Diff, Paragraph, Verbatim, made
from holdco.cockpit.widgets.pictures import Picture
from tests.cockpit.scenes import poster

PIECES = [
    *["# ", "- ", "1. ", "7) ", "> ", "```", "~~~py", "|", "|---|", "---", "===", "    ", "\t", "\n", "\n\n"],
    *["*", "**", "_", "`", "~~", "[a]", "(b)", "[c]: d", "<!-- e -->", "&amp;", "\\", " ", " ", "word"],
    *["漢字", "ё", "e\u0301", "🙂", "👩\u200d💻", "❤\ufe0f", "\u200d", "\x1b[2J", "\u202e", "x" * 50],
]


def shown(block, width=40):
    return [made(each).plain.rstrip() for each in block.lines(width)]


def jumbles(count=150):
    chance = random.Random(1)
    for _ in range(count):
        yield "".join(chance.choices(PIECES, k=chance.randint(1, 30))), chance.randint(14, 60)


def test_markdown_has_headings_lists_quotes_code_and_tables():
    text = (
        "# Plan\n\nUse **grout** and `tiles`.\n\n- one\n  - two\n\n7. seven\n9. nine\n\n> said\n\n"
        "```sh\nls  -l\n```\n\n| Tool | Price |\n|---|--:|\n| Saw | 5 |\n"
    )
    assert "\n".join(shown(Markdown(text))) == (
        "Plan\n\nUse grout and tiles.\n\n• one\n  • two\n\n7. seven\n9. nine\n\n▎ said\n\n"
        "sh\n│ ls  -l\n\nTool  Price\n────  ─────\nSaw       5"
    )
    [sentence] = Markdown("Use **grout**").lines(40)
    assert [(span.start, span.end, span.style) for span in sentence.spans] == [(4, 9, "bold")]


@pytest.mark.parametrize(
    "text",
    [
        "[safe](https://x.test 'title')",
        "![alt](a.png) <b>bold</b>",
        "&#x202e; &#27; &amp;",
        "[name]: https://x.test",
        "<!-- hidden -->",
        "2*3*4 src/*/*.py __init__",
        "~~never~~ C:\\_x",
        "[bold]x[/] [@click=app.quit]y[/]",
    ],
)
def test_links_entities_and_what_only_looks_like_emphasis_stay_as_typed(text):
    assert shown(Markdown(text)) == [text]


def test_a_table_with_a_cell_too_many_is_shown_as_typed():
    assert shown(Markdown("| a |\n|---|\n| b | pay 900 |"))[-1] == "│ | b | pay 900 |"


def test_a_table_too_wide_for_its_place_becomes_a_list():
    text = "|First name|Second name|Third name|\n|-|-|-|\n|a|b|c|"
    assert shown(Markdown(text), 20) == ["First name: a", "Second name: b", "Third name: c"]


@pytest.mark.parametrize("block", [Markdown, MarkdownSource, Paragraph, Verbatim])
def test_no_letter_is_lost_and_no_line_is_too_wide(block):
    for text, width in jumbles():
        lines = shown(block(text), width)
        assert max(map(cell_len, lines)) <= width, text
        assert not Counter(filter(str.isalnum, drawable(text))) - Counter("".join(lines)), text


@pytest.mark.parametrize("block", [MarkdownSource, Verbatim, Diff])
def test_what_a_card_approves_keeps_every_character_in_order(block):
    for text, width in jumbles():
        lines = [made(each).plain.lstrip() for each in block(text).lines(width)]
        joined = "".join("\n" * each.startswith("│") + each[2:] for each in lines)[1:]
        assert joined == drawable(text).expandtabs(4).removesuffix("\n")


@pytest.mark.parametrize(
    ("text", "drawn"),
    [
        ("👩🏽\u200d💻 ❤\ufe0f 1\ufe0f\u20e3", "👩💻 ❤ 1\u20e3"),
        ("pay 1\u200d0", "pay 1\\u200d0"),
        ("🙂\ufe0f\ufe0e\U000e0101", "🙂\\ufe0e\\U000e0101"),
        ("e\u0301 й", "e\u0301 й"),
        ("e" + "\u0301" * 5, "e" + "\\u0301" * 5),
    ],
)
def test_text_takes_a_form_whose_width_terminals_agree_on(text, drawn):
    assert drawable(text) == drawn


def test_a_diff_is_numbered_and_what_changed_in_a_line_is_underlined():
    text = "--- a/x\n+++ b/x\n@@ -9,3 +9,3 @@\n same\n-pay 100 today\n+pay 900 today\n--- rule\n+other\n"
    assert shown(Diff(text), 60) == [
        "  │ --- a/x",
        "  │ +++ b/x",
        "  │ @@ -9,3 +9,3 @@",
        " 9│  same",
        "10│ -pay 100 today",
        "10│ +pay 900 today",
        "11│ --- rule",
        "11│ +other",
    ]
    lines = map(made, Diff(text).lines(60))
    marked = [each.plain[s.start : s.end] for each in lines for s in each.spans if s.style == "underline"]
    assert marked == ["1", "9"]


@pytest.mark.parametrize(("variable", "value"), [("NO_COLOR", "1"), ("TERM", "xterm")])
def test_a_terminal_that_cannot_show_a_picture_is_given_its_path(monkeypatch, variable, value):
    picture = Picture(poster("skyblue", 40), "../poster.bmp")
    assert "▀" in shown(picture)[0]
    monkeypatch.delenv("COLORTERM")
    monkeypatch.setenv(variable, value)
    copy = Path(shown(picture, 300)[-1])
    assert (copy.suffix, copy.read_bytes()) == (".bmp", picture.content)
    assert copy.parent.stat().st_mode & 0o077 == 0


def test_a_verbatim_line_breaks_between_words_and_keeps_its_spaces():
    assert shown(Verbatim("  go  on to work"), 16) == ["│   go  on to", "┆ work"]


def test_a_line_leaves_room_for_vowel_signs_that_some_terminals_give_a_cell():
    assert shown(Verbatim("कि" * 6), 8) == ["│ " + "कि" * 3, "┆ " + "कि" * 3]


def test_lines_broken_to_fit_an_editor_are_joined_and_short_ones_are_not():
    assert shown(Markdown("long " * 14 + "line\nends\nDear you"), 90) == [
        "long " * 14 + "line ends",
        "Dear you",
    ]

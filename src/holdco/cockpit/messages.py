"""The messages of a run, as blocks to show."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from textual.content import Content

from holdco.cockpit.drawing import ACCENT, BAD, MUTED, STRONG, WARNING
from holdco.cockpit.widgets.markdown import Markdown
from holdco.cockpit.widgets.paragraphs import Block, Paragraph, Verbatim
from holdco.company.runs import FOUNDER_SAYS
from holdco.text import counted
from holdco.transcript import Message, Reply, Said, ToolResult

BRIEFING_LINES, OUTPUT_LINES = 2, 8
CHARACTERS_A_LINE = 200


@dataclass(frozen=True, slots=True)
class Indented:
    """A model's words keep out of the margin, so that they cannot pose as a heading or a mark there."""

    text: Markdown

    def lines(self, width: int) -> list[Content]:
        return [each.pad_left(2) for each in self.text.lines(max(2, width - 2))]


def message_blocks(message: Message, is_whole: bool) -> Iterator[Block]:
    match message:
        case Said() if message.text.startswith(FOUNDER_SAYS):
            yield Paragraph("Your note", STRONG, "»", WARNING, 2)
            yield Verbatim(message.text.removeprefix(FOUNDER_SAYS).strip())
        case Said():
            yield from _quote(message.text, is_whole, BRIEFING_LINES, MUTED)
        case ToolResult():
            yield from [Paragraph("The tool failed", BAD, "✗", BAD, 2)] * message.is_error
            yield from _quote(message.text, is_whole, OUTPUT_LINES, BAD if message.is_error else MUTED)
        case Reply():
            if message.text:
                yield Indented(Markdown(message.text))
            for call in message.calls:
                yield Paragraph(call.name, STRONG, "→", ACCENT, 2)
                for name, value in call.input.items():
                    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
                    if "\n" in text or len(text) > OUTPUT_LINES * CHARACTERS_A_LINE:
                        yield Paragraph(f"{name}:", indent=2)
                        yield from _quote(text, is_whole, OUTPUT_LINES)
                    else:
                        yield Paragraph(f"{name}: {text}", indent=2)


def _quote(text: str, is_whole: bool, most_lines: int, style: str = "") -> Iterator[Block]:
    text = text.rstrip("\n")
    start = "\n".join(text[: most_lines * CHARACTERS_A_LINE].split("\n")[:most_lines]).rstrip("\n")
    yield Verbatim(text if is_whole else start, style)
    if start != text and not is_whole:
        yield Paragraph(f"… {counted(len(text) - len(start), 'more character')}", MUTED, indent=2)

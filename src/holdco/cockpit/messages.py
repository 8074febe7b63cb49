"""The messages of a run, as blocks to show."""

import json
from collections.abc import Iterator

from holdco.cockpit.drawing import ACCENT, BAD, MUTED, STRONG
from holdco.cockpit.widgets.paragraphs import Block, Paragraph, Verbatim
from holdco.text import counted
from holdco.transcript import Message, Reply, Said, ToolResult

BRIEFING_LINES, OUTPUT_LINES = 2, 8
CHARACTERS_A_LINE = 200


def message_blocks(message: Message, is_whole: bool) -> Iterator[Block]:
    match message:
        case Said():
            yield from _quote(message.text, is_whole, BRIEFING_LINES, MUTED)
        case ToolResult():
            yield from [Paragraph("The tool failed", BAD, "✗", BAD, 2)] * message.is_error
            yield from _quote(message.text, is_whole, OUTPUT_LINES, BAD if message.is_error else MUTED)
        case Reply():
            if message.text:
                yield Paragraph(message.text, indent=2)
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

"""The conversation with a lead: what was said, the answer as it is written, and what it has cost."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult

from holdco.amounts import dollars
from holdco.cockpit.dialogs.dialog import Dialog
from holdco.cockpit.dialogs.proposal import ProposalDialog
from holdco.cockpit.drawing import ACCENT, BAD, GOOD, MUTED, STRONG, WARNING, line
from holdco.cockpit.keys import SCROLLING_WHILE_TYPING, bind
from holdco.cockpit.output import STREAM_SECONDS
from holdco.cockpit.panes.pane import unreadable
from holdco.cockpit.widgets.document import Document
from holdco.cockpit.widgets.fields import LineField, labelled
from holdco.cockpit.widgets.paragraphs import BLANK, Block, Paragraph
from holdco.cockpit.widgets.scrolling import Scrolling
from holdco.company.leads import conversations
from holdco.names import HOLDING, task_label
from holdco.refusal import Refusal
from holdco.views.conversations import Exchange, answer_so_far, conversation, last_proposing

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit

MOST_EXCHANGES = 50


class Conversation(Scrolling, Dialog):
    AUTO_FOCUS = "LineField"
    BINDINGS: ClassVar = bind(
        {
            **SCROLLING_WHILE_TYPING,
            "ctrl+t": "proposals",
            "ctrl+n": "afresh",
            "ctrl+x": "withdraw",
        }
    )

    def __init__(self, cockpit: "Cockpit", unit: str) -> None:
        super().__init__(cockpit, f"Ask the lead of {'the holding' if unit == HOLDING else unit}", [])
        self._unit = unit
        self._exchanges: list[Exchange] = []
        self._is_afresh = False
        self._so_far = ""
        self._text = LineField("a question, or work that you want")
        self.document = Document(follows=True, id="conversation")

    def compose_body(self) -> ComposeResult:
        yield self.document
        yield labelled("Message", self._text)

    async def on_mount(self) -> None:
        await self.reload()
        if self.cockpit.host:
            self.set_interval(STREAM_SECONDS, self._stream)

    async def read(self) -> None:
        try:
            self._exchanges = await self.cockpit.reader.read(conversation, self._unit, MOST_EXCHANGES)
        except Exception as error:
            self.refuse(unreadable(error))
            return
        self._so_far = self._so_far if self._awaited else ""
        self._show()

    async def action_confirm(self) -> None:
        if not self._text.value.strip():  # as with an Enter that is still held from the palette
            return
        try:
            await self.cockpit.learn_secrets()
            await self.cockpit.act(conversations.send, self._unit, self._text.value, self._is_afresh)
        except Refusal as refusal:
            self.refuse(refusal.sentence)
            return
        self._text.value, self._so_far, self._is_afresh = "", "", False
        self.refuse(None)
        await self.reload()
        await self.document.jump(1)

    async def action_proposals(self) -> None:
        if proposing := self._proposing:
            await self.cockpit.push_screen(ProposalDialog(self.cockpit, proposing))

    def action_afresh(self) -> None:
        if self._exchanges and not self._awaited:
            self._is_afresh = not self._is_afresh
            self._show()

    async def action_withdraw(self) -> None:
        if awaited := self._awaited:
            try:
                await self.cockpit.act(conversations.withdraw, awaited.task.id)
            except Refusal as refusal:
                self.refuse(refusal.sentence)
            await self.reload()

    @property
    def _in_view(self) -> list[Exchange]:
        return [] if self._is_afresh else self._exchanges

    @property
    def _awaited(self) -> Exchange | None:
        return next((each for each in self._exchanges if not each.is_over), None)

    @property
    def _proposing(self) -> Exchange | None:
        """The last answer with proposals, while any is left to accept."""
        last = last_proposing(self._in_view)
        return (
            last if last and last.answer and not all(p.accepted_as for p in last.answer.proposals) else None
        )

    def _stream(self) -> None:
        host, awaited = self.cockpit.host, self._awaited
        # Text that has stopped streaming stays until the reload that brings its stored form.
        if (
            host
            and awaited
            and (text := answer_so_far(host.live_output(awaited.task.id))) not in ("", self._so_far)
        ):
            self._so_far = text
            self._show()

    def _show(self) -> None:
        blocks = [block for each in self._in_view for block in (*self._blocks(each), BLANK)][:-1]
        about = (
            "the portfolio" if self._unit == HOLDING else "its files, tasks and money, and can propose tasks"
        )
        hint = f"The lead reads {about}. It changes nothing."
        hint += f" Each answer is paid from the budget of {self._unit}."
        self.document.show(blocks or [Paragraph(hint, MUTED)])
        last = f"the last {MOST_EXCHANGES} answers " * (len(self._in_view) == MOST_EXCHANGES)
        spent = dollars(sum(each.usd_spent for each in self._in_view))
        self.query_one("#frame").border_subtitle = line((f"{last}{spent} so far", MUTED))
        keys = {
            ("enter", "send"): not self._awaited,
            ("ctrl+x", "withdraw"): self._awaited,
            ("ctrl+t", "proposed tasks"): self._proposing,
            ("ctrl+n", "go on as before" if self._is_afresh else "start afresh"): (
                self._exchanges and not self._awaited
            ),
            ("esc", "back"): True,
        }
        self.show_keys([hint for hint, applies in keys.items() if applies])

    def _blocks(self, exchange: Exchange) -> Iterator[Block]:
        yield Paragraph(exchange.message, STRONG, "›", ACCENT, 2)
        figures = f"{exchange.task.label} · {dollars(exchange.usd_spent)}"
        if answer := exchange.answer:
            yield Paragraph(f"{answer.lead} · {figures}", MUTED)
            yield Paragraph(answer.text, indent=2)
            for each in answer.proposals:
                fate = (
                    f"Added as {task_label(each.accepted_as)}"
                    if each.accepted_as
                    else f"Proposal {each.number}"
                )
                mark = ("✓", GOOD) if each.accepted_as else ("+", WARNING)
                yield Paragraph(f"{fate}: {each.order.title}", "", *mark, 2)
        elif exchange.is_over:
            yield Paragraph(f"No answer ({figures}). {exchange.why_not}", BAD, "✗", BAD, 2)
        else:
            yield Paragraph(
                self._so_far or exchange.why_not or "Thinking…", "" if self._so_far else MUTED, "▶", ACCENT, 2
            )

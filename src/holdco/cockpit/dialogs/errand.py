"""Asks what an errand needs, and shows its report. After one that failed, the answers are still there."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from holdco.cockpit.dialogs.form import QuestionsDialog
from holdco.cockpit.dialogs.preview import Preview
from holdco.cockpit.dialogs.report import Report, TableReport
from holdco.cockpit.drawing import MUTED
from holdco.cockpit.forms.errand import Errand
from holdco.cockpit.forms.form import Questions
from holdco.cockpit.widgets.paragraphs import Paragraph
from holdco.company.periods import local_time
from holdco.refusal import Refusal

if TYPE_CHECKING:
    from holdco.cockpit.app import Cockpit


async def begin(cockpit: "Cockpit", errand: Errand, names: Mapping[str, str]) -> None:
    if errand.asks or errand.told:
        await cockpit.push_screen(ErrandDialog(cockpit, errand, names))
    elif errand.is_table:
        await cockpit.push_screen(TableReport(cockpit, errand.title, errand.words({}), errand.opens))
    else:
        await cockpit.push_screen(Report(cockpit, errand.title, errand.words({})))


class ErrandDialog(QuestionsDialog):
    def __init__(self, cockpit: "Cockpit", errand: Errand, names: Mapping[str, str]) -> None:
        overview = cockpit.board.overview
        now = local_time(cockpit.desk.store.clock(), overview.status.timezone if overview else None)
        told = [Paragraph(errand.told)] * bool(errand.told)
        paths = " A path starts from the workspace's folder." * any(each.is_path for each in errand.asks)
        told.append(Paragraph(f"It runs `holdco {errand.command}`.{paths}", MUTED))
        fields = errand.fields({**names, "today": now.date().isoformat()})
        verb = "preview" if errand.is_previewed else "run"
        super().__init__(cockpit, Questions(errand.title, verb, lambda _: told, fields), {})
        self._errand = errand

    async def action_confirm(self) -> None:
        try:
            words = self._errand.words(answers := self.complete_answers())
            await self.cockpit.keyboard.require_seen()
        except Refusal as refusal:
            self.refuse(refusal.sentence)
            return
        self.refuse(None)
        if self._errand.is_previewed:
            preview = Preview(self.cockpit, self._errand, answers, lambda: self._carry_out(words))
            await self.cockpit.push_screen(preview)
        else:
            await self._carry_out(words)

    async def _carry_out(self, words: Sequence[str]) -> None:
        await self.cockpit.push_screen(FinalReport(self, words))


class FinalReport(Report):
    def __init__(self, form: ErrandDialog, words: Sequence[str]) -> None:
        super().__init__(form.cockpit, form._heading, words)
        self._form = form

    def action_leave(self) -> None:
        super().action_leave()
        if not self.outcome or self.outcome.has_succeeded:
            self._form.action_leave()

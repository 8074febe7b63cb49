"""The actions behind the moving keys, for a screen that has one document to scroll."""

from holdco.cockpit.widgets.document import Document


class Scrolling:
    document: Document

    async def action_move(self, lines: int) -> None:
        await self.document.move(lines)

    async def action_page(self, way: int) -> None:
        await self.document.move(way * max(1, self.document.size.height - 1))

    async def action_jump(self, way: int) -> None:
        await self.document.jump(way)

"""The real command on a pseudo-terminal that answers as a real one does, when its link lets it."""

import re
import time

from holdco.cockpit.keyboard import REPEAT_SECONDS
from holdco.views.cards import all_cards
from tests.cockpit.test_launch import session
from tests.support.holding import eventually

REQUEST = re.compile(r"\x1b\[(\d+);(\d+)H\x1b\[6n")
REFUSED = "came before you could see"


class Link:
    def __init__(self, cockpit):
        self._cockpit, self._answered = cockpit, 0

    def send(self, keys, shows):
        """After a pause, so that they do not pass for held ones."""
        time.sleep(REPEAT_SECONDS)
        before = self._cockpit.read().count(shows)
        self._cockpit.terminal.write(keys.encode())
        eventually(lambda: self._cockpit.read().count(shows) > before)

    def catch_up(self):
        requests = eventually(lambda: REQUEST.findall(self._cockpit.read())[self._answered :])
        self._answered += len(requests)
        self._cockpit.terminal.write("".join(f"\x1b[{row};{column}R" for row, column in requests).encode())


def test_an_enter_typed_while_the_link_is_stalled_decides_nothing_however_late_it_comes(morning):
    def approved():
        return [card.state for card in morning.desk.read(all_cards)].count("approved")

    with session(morning.holding) as cockpit:
        link = Link(cockpit)
        link.catch_up()
        link.send("\x1b[200~a\ra\r\x1b[201~a", shows="\x1b[6n")
        link.send("\r", shows=REFUSED)
        assert approved() == 0
        link.catch_up()
        link.send("\r", shows="Approved")
        link.send("a\ra\rZZZ", shows="ZZZ")
        assert approved() == 1

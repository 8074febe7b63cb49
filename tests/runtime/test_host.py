import threading

from holdco.runtime.host import Host
from tests.support.holding import eventually


def test_work_goes_on_when_the_screen_that_it_gave_way_to_never_paints(holding):
    holding.cli("status")
    host, painted = Host(holding.workspace), threading.Event()
    host.start()
    try:
        eventually(lambda: host.is_hosting)
        holding.add()

        def is_done_under_a_held_key():
            host.give_way(until=painted)
            return holding.states() == ["done"]

        eventually(is_done_under_a_held_key)
    finally:
        host.end()
        assert host.join(30)

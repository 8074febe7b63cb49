import pytest

from holdco.company import attention, decisions, intake, questions, recovery, units
from holdco.company.events import Event, record
from holdco.views import digest_wording
from holdco.views.digest import Since, digest, has_news, last_visit, since_moment
from holdco.workspace.schema import TaskOrder
from tests.cockpit.stage import Stage
from tests.cockpit.test_scale import copy_rows


@pytest.fixture
def stage(tmp_path):
    stage = Stage(tmp_path / "acme")
    with stage.desk:
        yield stage


def since_visit(stage):
    return stage.desk.read(digest, stage.desk.read(last_visit))


def words(stage):
    return {
        heading: [" ".join(each) for each in lines]
        for heading, lines in digest_wording.sections(since_visit(stage))
    }


def test_only_what_follows_the_visit_is_shipped_and_spent(stage):
    stage.ship("Before", usd=1)
    stage.act(attention.note_visit)
    assert not stage.desk.read(has_news, stage.desk.read(last_visit))
    stage.ship("After", usd=2)
    stage.ship("Elsewhere", "tools", usd=0.5)
    assert stage.desk.read(has_news, stage.desk.read(last_visit))
    assert words(stage) == {"Shipped": ["T-0003 tools: Elsewhere", "T-0002 site: After"]}
    assert since_visit(stage).usd_by_direction == {"site": 2_120_000, "tools": 620_000}


def test_defaults_and_leads_decisions_are_listed_and_the_founders_own_are_not(stage):
    task = stage.start("Name it", route="direct")
    stage.reply(task)
    stage.run(
        questions.ask,
        task,
        "1",
        questions.Question("Name?", ["Saw"], "Saw", "reversible", stage.now + 3_600_000),
    )
    stage.ask("Colour?")
    stage.ask("Size?")
    stage.act(decisions.approve, 2, "Red")
    stage.desk.store.actor = "editor"
    stage.desk.store.write(decisions.reject, 3, "Too early")
    stage.wait(61)
    stage.desk.tidy()
    assert words(stage) == {
        "Decided by default": ["Q-001 Name? → Saw"],
        "Decided by leads": ["Q-003 Size? → rejected by editor: Too early"],
    }


def test_an_action_that_ran_on_a_roles_own_authority_is_listed(stage):
    task = stage.start("Pay")
    stage.run(lambda tx: record(tx, Event.ACTION_NOTIFIED, "site", actor="clerk", task=task, text="pay(5)"))
    assert words(stage) == {"Done on a role's own authority": ["T-0001 clerk in site: pay(5)"]}


def test_what_is_stuck_says_why_however_old_it_is(stage):
    stage.run(recovery.pause_for_disk, stage.start("Big"), 0)
    stage.act(units.activate, "holding")
    stage.ask("Colour?", title="Paint")
    stage.act(intake.add_task, "site", TaskOrder(title="Varnish"), [2])
    stage.run(units.stop, "tools", "a call cost more than was reserved")
    stage.act(attention.note_visit)
    assert digest_wording.summary(since_visit(stage))[0].startswith("1 for you · 2 stuck")
    assert words(stage) == {
        "Needs you": ["Q-001 site: Colour?"],
        "Stuck": [
            " tools is stopped: a call cost more than was reserved",
            "T-0003 Varnish: Waits for T-0002",
        ],
    }


def test_a_moment_begins_with_the_first_entry_at_or_after_it(stage):
    moments = []
    for title in "abc":
        stage.wait(60)
        moments.append(stage.now)
        stage.ship(title)
    starts = [stage.desk.read(since_moment, each) for each in (0, *moments, stage.now + 1)]
    assert [stage.desk.read(digest, each).shipped.total for each in starts] == [3, 3, 2, 1, 0]


def test_a_long_absence_is_counted_exactly_and_costs_no_more(stage):
    stage.ship("Again", usd=1)
    costs = []
    for times in (20, 5000):
        copy_rows(stage, "journal", "task = 1 AND seq < 40 AND seq <= (SELECT head_seq FROM holding)", times)
        steps = []
        stage.desk.store.connection.set_progress_handler(lambda steps=steps: steps.append(1), 10)
        found = stage.desk.read(digest, Since(0, None))
        costs.append(len(steps))
    assert (found.shipped.total, len(found.shipped.latest)) == (5021, 10)
    assert found.usd_by_direction == {"site": 5021 * 1_120_000}
    assert costs[1] < costs[0] * 1.1
    assert words(stage)["Shipped"][-1] == " and 5,011 more"

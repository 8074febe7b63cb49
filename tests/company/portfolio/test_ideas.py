"""Ideas are remembered, and come back only with new evidence."""

import pytest

from tests.support.leads import briefs
from tests.support.portfolio import idea, scouts
from tests.support.runtimes import Calendar


def add(holding, title, hypothesis="", *sources, status=0):
    options = [word for each in sources for word in ("--source", each)]
    return holding.cli("idea", "add", title, "--hypothesis", hypothesis, *options, status=status).strip()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["Repair guides"], ["A GUIDE to the repairs!"]),
        (["Repair guides"], ["Simple repair guides"]),
        (["Гайды по ремонту квартир"], ["Ремонт квартиры: гайд"]),
        (["Учёт расходов"], ["Простой учет для расходов"]),
        (["Fixit", "Tenants return to short guides"], ["Mendly", "A tenant will return for a short guide"]),
    ],
)
def test_a_reworded_idea_is_the_same_idea(holding, first, second):
    add(holding, *first)
    assert "That is I-001" in add(holding, *second, status=1)

    holding.cli("idea", "reject", "I-001", "Спроса нет")

    assert "rejected: Спроса нет" in add(holding, *second, status=1)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["A newsletter for the dentists of Berlin"], ["A newsletter for the lawyers of Berlin"]),
        (["AI tutor"], ["VR tutor"]),
        (["C++ course"], ["C# course"]),
        (["Платная рассылка для врачей Москвы"], ["Платная рассылка для юристов Москвы"]),
        (["Molar", "Dentists pay $10 a month for news"], ["Docket", "Lawyers pay $10 a month for news"]),
        (["Repair guides", "Tenants return weekly"], ["Car repair guides", "Drivers pay for manuals"]),
        (["🙂"], ["🚲"]),
    ],
)
def test_distinct_ideas_are_not_taken_for_one_another(holding, first, second):
    assert [add(holding, *first), add(holding, *second)] == ["I-001", "I-002"]


@pytest.mark.parametrize(
    "source", ["http://www.Example.org/poll/", "example.org/poll?utm_source=x#top", "!!!"]
)
def test_an_old_source_in_another_form_is_no_new_evidence(holding, source):
    add(holding, "Repair guides", "", "https://example.org/poll")
    holding.cli("idea", "reject", "I-001", "No demand")

    assert "did not have" in add(holding, "Repair guides", "", source, status=1)
    assert add(holding, "Repair guides", "", "https://example.org/poll-2") == "I-002"
    assert holding.json("idea", "show", "I-002")["follows"] == "I-001"


def test_a_closed_direction_is_remembered_though_it_came_from_no_idea(holding):
    holding.direction(title="Repair blog")
    holding.cli("direction", "close", "site", "--yes", "--reason", "Nobody came")

    assert "closed as site: Nobody came" in add(holding, "A blog on repairs", status=1)


def test_scouts_are_told_what_is_known_and_only_their_new_ideas_are_filed(holding):
    add(holding, "Repair guides", "", "A survey on Repair guides")
    holding.cli("idea", "reject", "I-001", "Too crowded")
    paraphrase = idea("Mending manuals", follows="I-001", sources=["A survey on Repair guides"])
    holding.script(*scouts(idea("Repair guides"), paraphrase, idea("Plant diary"), idea("Plant diary")))

    holding.cli("idea", "scout")
    holding.run()

    assert "rejected: Too crowded" in briefs(holding, "execute")[0]
    filed = holding.json("idea", "show", "I-002")
    assert (filed["title"], filed["author"], filed["demand"]) == ("Plant diary", "analyst", 3)
    assert (len(holding.json("idea", "list")), len(holding.events("idea_left_out"))) == (2, 3)


def test_scouting_keeps_its_schedule_and_rests_while_enough_ideas_wait(holding, monkeypatch):
    calendar = Calendar(monkeypatch, "2030-03-04T12:00")
    holding.mandate(top={"portfolio": {"scouting": "0 7 * * *", "waiting_ideas": 2}})
    holding.script(*scouts(idea("Plant diary"), task="T-0001"), *scouts(idea("Bike routes")))
    counts = []
    for moment in ("04T12:00", "05T06:59", "05T07:00", "06T07:00"):
        calendar.go_to(f"2030-03-{moment}")
        holding.run()
        counts.append(len(holding.states()))

    assert counts == [1, 1, 2, 2]

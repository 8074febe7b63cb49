import pytest

from holdco.text import as_meant
from tests.support.actions import World
from tests.support.holding import call, eventually, result, run

PARAMS = {"supplier": "string", "number": "string", "total": "number"}


class Books(World):
    def __init__(self, holding):
        super().__init__(holding)
        self.runs = []

    def declare(self, kind="reversible", unique=("supplier", "number")):
        self.install(params=PARAMS, unique=list(unique), **{"class": kind})

    def send(self, supplier="Acme", number="A-1", total=10, to="site"):
        title = f"Invoice {len(self.runs) + 1}"
        posting = call("publish", supplier=supplier, number=number, total=total)
        self.runs.append(run("execute", posting, result(), task=title))
        self._holding.script(*self.runs)
        self._holding.add(title, "--route", "direct", to=to)

    def post(self, *values, **named):
        self.send(*values, **named)
        self._holding.run()

    @property
    def numbers(self):
        return [each["arguments"]["number"] for each in self.effects]


@pytest.fixture
def books(holding):
    made = Books(holding)
    made.declare()
    return made


def shown(holding, card):
    return " ".join(holding.cli("card", "show", card).split())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Müller", "MU\u0308LLER"),
        ("A-1", " a\u2011\uff11\u200b"),
        ("Straße 5", "STRASSE\u00a05"),
        ("A 1", "A1"),
    ],
)
def test_values_are_compared_as_people_mean_them(one, other):
    assert as_meant(one) == as_meant(other) != as_meant(f"{one}0")


def test_of_concurrent_repeats_one_runs_and_each_other_has_a_card_that_points_to_it(holding, books):
    for supplier, number in (("Acme", "A-1"), (" ACME", "a\u20131"), ("acme ", "A-1"), ("Other", "A-1")):
        books.send(supplier, number)
    holding.run()
    first = f"T-{holding.states().index('done') + 1:04}"
    assert len(books.effects) == 2
    assert [card["title"][:14] for card in holding.cards()] == [f"Repeats {first}"] * 2
    assert f"same supplier and number as a call in {first}" in shown(holding, "Q-001")


def test_a_repeat_runs_only_when_the_founder_says_again_or_corrects_it(holding, books):
    books.post()
    books.post()
    assert "option `again`" in holding.cli("card", "approve", "Q-001", status=1)
    holding.cli("card", "approve", "Q-001", "--option", "again")
    books.post()
    holding.cli("card", "approve", "Q-002", "--set", "number=A-2")
    holding.run()
    books.post(number="a-2")
    assert books.numbers == ["A-1", "A-1", "A-2"]
    assert holding.cards()[0]["title"].startswith("Repeats T-0003")


def test_a_correction_cannot_make_a_repeat_and_frees_the_values_that_it_replaces(holding, books):
    books.post()
    books.declare("irreversible")
    books.post(number="A-2")
    assert "T-0001" in holding.cli("card", "approve", "Q-001", "--set", "number=a-1", status=1)
    holding.cli("card", "approve", "Q-001", "--set", "number=A-3")
    holding.run()
    books.declare()
    books.post(number="A-2")
    assert sorted(books.numbers) == ["A-1", "A-2", "A-3"]


def test_an_approved_call_is_checked_again_as_it_starts(holding, books):
    books.declare("irreversible")
    books.post(number="A-1")
    books.post(number="A-2")
    holding.cli("card", "approve", "Q-002", "--only")
    holding.cli("card", "approve", "Q-001", "--set", "number=A-2")
    holding.run()
    assert books.numbers == ["A-2"]
    assert holding.cards()[0]["title"].startswith("Repeats T-0001")


@pytest.mark.parametrize("ending", [("card", "reject", "Q-001"), ("task", "cancel", "T-0001")])
def test_a_call_that_will_never_run_frees_its_values(holding, books, ending):
    books.declare("irreversible")
    books.post()
    books.post()
    assert "was asked for first" in shown(holding, "Q-002")
    holding.cli(*ending)
    holding.cli("card", "approve", "Q-002")
    holding.run()
    assert books.numbers == ["A-1"]


def test_a_failed_call_frees_its_values(holding, books):
    books.fail.touch()
    books.post()
    books.fail.unlink()
    books.post()
    assert (len(books.effects), holding.cards()) == (2, [])


def test_a_call_cut_by_a_crash_holds_its_values_even_when_the_founder_gives_it_up(holding, books):
    books.hang.touch()
    books.send()
    with holding.running():
        eventually(lambda: books.effects)
    books.hang.unlink()
    holding.cli("card", "reject", "Q-001")
    books.post()
    assert books.numbers == ["A-1"]
    assert "may or may not have happened" in shown(holding, "Q-002")


def test_calls_from_before_the_declaration_count_and_other_directions_do_not(holding, books):
    books.declare(unique=[])
    books.post(total=10)
    books.declare(unique=["total"])
    holding.direction("shop", capabilities=["publish"])
    books.send(number="A-2", total=10.0)
    books.send(number="A-3", total=100)
    books.post(number="A-4", to="shop")
    assert sorted(books.numbers) == ["A-1", "A-3", "A-4"]


def test_unique_must_name_parameters(holding, books):
    books.declare(unique=["numbr"])
    assert "Did you mean number" in holding.cli("check", status=1)

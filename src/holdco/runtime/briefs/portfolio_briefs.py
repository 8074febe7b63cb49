"""The parts of a brief that only the holding's own roles get."""

from holdco.amounts import dollars
from holdco.company.contracts import Duty
from holdco.company.moves import Assignment
from holdco.company.periods import local_time
from holdco.company.portfolio.agenda import Agenda, Standing
from holdco.company.portfolio.ideas import Idea
from holdco.company.settings import Settings
from holdco.names import HOLDING
from holdco.runtime.markdown import bullets, section
from holdco.text import one_line

WITHHELD = "Its words stay inside its perimeter, so you get its figures only"


def background(assignment: Assignment) -> list[str]:
    if not (agenda := assignment.agenda):
        return []
    now, is_lead = assignment.settings, assignment.run.duty == Duty.GOVERN
    known = agenda.past_ideas if is_lead else [*agenda.new_ideas, *agenda.past_ideas]
    past = (f"{each.label} {each.title} ({one_line(each.fate, 300)})" for each in known)
    live = (
        f"{each.life.direction}: {one_line(each.goal) or WITHHELD * each.has_perimeter}"
        for each in agenda.directions
    )
    return [
        section("What the mandate allows", bullets(map(str, now.authority(HOLDING).listed()))),
        section("What it excludes", bullets(now.holding.mandate.exclusions)),
        section("Free to grant", None if agenda.usd_free is None else dollars(agenda.usd_free)),
        section(
            "Known ideas. One that was rejected or closed comes back only with a new source", bullets(past)
        ),
        section("Live directions", "" if is_lead else bullets(live)),
    ]


def for_lead(assignment: Assignment) -> list[str]:
    agenda, now = assignment.agenda, assignment.settings
    assert agenda
    collectors = (
        f"{name} gives {each.metric} for {', '.join(each.directions)}"
        for name, each in now.holding.collectors.items()
    )
    requests = (
        f"{each.label} {each.title}: {each.state}. {each.note or ''}".strip() for each in agenda.requests
    )
    designs = (f"{task.label} {task.title} ({task.state}) {parts}".strip() for task, parts in agenda.designs)
    return [
        section("Today", f"{local_time(agenda.now, now.holding.timezone):%A %Y-%m-%d}"),
        section("What goes to the founder", _thresholds(now, agenda)),
        section(
            "Collectors, which alone measure without the founder", bullets(collectors) or "There are none."
        ),
        section("Templates", bullets(agenda.templates)),
        section("New ideas, to open, reject or leave for later", bullets(map(_idea, agenda.new_ideas))),
        *(section(_heading(each), _standing(now, each)) for each in agenda.directions),
        *(section(f"The roadmap of {card.unit} waits for you", facts) for card, facts in agenda.roadmaps),
        section("Your last requests to the founder", bullets(requests)),
        section("The last designs", bullets(designs)),
    ]


def _thresholds(now: Settings, agenda: Agenda) -> str:
    room = None if agenda.usd_unasked is None else dollars(max(0, agenda.usd_unasked))
    told = [
        f"Any grant beyond the next {room}, however it is split" if room else "",
        f"More than {now.holding.mandate.live_directions} live directions",
        "A capability that the mandate lacks",
        "Closing, or taking money from, a direction that the founder opened",
    ]
    return bullets(filter(None, told)) + "\nAsk all the same where it is right: the call then raises a card."


def _idea(idea: Idea) -> str:
    case = idea.case
    told = (case.hypothesis, case.grounds, f"Sources: {'; '.join(case.sources) or 'none'}")
    return "\n  ".join([f"{idea.label} {idea.title} ({case.ratings or 'not rated'})", *filter(None, told)])


def _heading(each: Standing) -> str:
    life = each.life
    owner = ", opened by the founder" * life.is_founders
    return f"{life.direction} ({each.state}{owner}): {life.stage}{', for you to decide now' * each.is_due}"


def _standing(now: Settings, each: Standing) -> str:
    life, report, file = each.life, each.report, now.direction(each.life.direction)
    rounds_left = now.holding.portfolio.more_research + 1 - life.rounds
    told = [
        WITHHELD * each.has_perimeter,
        (tested := each.hypothesis or each.goal) and f"Hypothesis: {one_line(tested, 1500)}",
        f"Its lead is {file.lead}" if file.lead else "It has no lead, so an experiment needs a method",
        life.why and f"Called because {life.why}",
        *report.measured,
        *report.opinions,
        *map(str, each.findings),
        each.findings and f"More data can be asked for {max(0, rounds_left)} more times",
        f"The figures suggest {report.recommendation}" if life.stage == "review" else life.advice,
    ]
    return bullets(line for line in told if isinstance(line, str) and line)

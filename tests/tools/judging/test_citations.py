import json

import pytest

from holdco.checks import CitedPage
from holdco.tools.judging.citations import citations, hold
from holdco.tools.judging.documents import Document, Failed

A, B = "https://a.example/prices_(2026)", "https://b.example/"
FIRST = CitedPage(
    "S-0001", A, "The café’s price **rose** by\n[five per cent](https://c.example) in May.".encode()
)
SECOND = CitedPage("S-0002", B, b"Nobody has complained so far.")
PAGES = {"S-0001": [FIRST], "S-1": [FIRST], A: [FIRST], "S-0002": [SECOND], B: [SECOND]}
ROSE, CALM = "price rose by five per cent", "Nobody has complained"


def fault(text):
    report = Document.of("report", text.encode())
    try:
        return hold(report, {each: PAGES.get(each, []) for each in citations(report)})
    except Failed as failure:
        return str(failure)


FORMS = [
    '"{}" [S-0001]',
    "“{}” [S-1].",
    f"«{{}}» [S-0001]({A})",
    f'"{{}}" ([the café]({A})), but "{CALM}" ({B}).',
    f'"{{}}," {A}.',
    f'According to [the café]({A}), the "{{}}".',
    f'["{{}}"]({A})',
    f'"{{}}" [1]\n\n[1]: {A}',
    f'"{{}}"[^a]\n\n[^a]: {A}',
    f'"{{}}"[^a] and "{CALM}"[^b]\n\n[^a]: The café, {A}\n[^b]: [S-0002]',
    "'{}' [S-0001]",
    *(f"{marks[0]}{{}}{marks[1]} [S-0001]" for marks in ("»«", "»»", "””", "‹›", "›‹", "『』", "＂＂")),
    "It says <q>{}</q> [S-0001]",
    '<blockquote class="a">{}</blockquote> [S-0001]',
    'Home » Prices › May, on a 27” screen: "{}" [S-0001]',
    "> {} [S-0001]",
    f"> {{}} [S-0001]({A})",
    "> {}\n> — [S-0001]",
    f'> "{{}}" ([the café]({A}))',
    f'> "{{}}" [the café]({A})',
    f"> {{}}\n>\n> — [The café]({A})",
    "> {}\n\nSource: [S-0001]",
    f"[The café]({A}) says:\n\n> {{}}",
    f'| Words | From |\n|---|---|\n| "{{}}" | [S-0001] |\n| "{CALM}" | [S-0002] |',
    '- "{}" [S-0001]\n- The S-400 (S-300) is no citation',
    '<p>"{}" [S-0001]</p>',
]


@pytest.mark.parametrize("form", FORMS)
def test_a_quotation_holds_only_if_it_is_in_the_source_that_it_cites(form):
    assert fault(form.format(ROSE)) is None
    assert "is not in S-0001" in fault(form.format("price rose by six per cent"))
    assert "is not in S-0001" in fault(form.format(CALM))


def test_typography_white_space_and_unicode_form_do_not_matter():
    assert fault('"the cafe\u0301\'s\u00a0price  rose\nby five per cent" [S-0001]') is None
    assert fault("> The café’s price rose by [five per cent](https://c.example) in May.\n> [S-0001]") is None


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Prices rose [S-0001].", "no quotation of 3 words"),
        ('The "price" rose [S-0001]. "" [S-0001]', "no quotation of 3 words"),
        (f'"{ROSE}" [S-0001]\n\nAnd "{CALM}".', "line 3 has no citation"),
        (f'- "{ROSE}" [S-0001]\n- "{ROSE}"', "line 2 has no citation"),
        (f"> {ROSE}\n\nAnother matter is in [S-0001], and more.", "has no citation"),
        (f'"{ROSE}" \U000f0000', "has no citation"),
        (f'"{ROSE}" [S-0009]', "S-0009, which has not been fetched"),
        (f'"{ROSE}" [S-0001](https://d.example)', "d.example, which has not been fetched"),
        (f'"{ROSE}" [S-0001]({B})', "is not in S-0002"),
        (f'"{ROSE}" [S-0001][S-0002]', "is not in S-0002"),
        (f'"{ROSE}", say [S-0001] and [S-0002].', "could be from any"),
        (f'"{ROSE}" [S-0001]. Sales doubled [S-0007].', "has not fetched:\n- S-0007"),
        (json.dumps([{"quote": ROSE}]), "has no citation"),
        (json.dumps([{"quote": ROSE, "source": B}]), "is not in S-0002"),
    ],
)
def test_it_never_passes_for_want_of_something_to_check(text, said):
    assert said in fault(text)


def test_a_table_of_facts_cites_in_its_source_field():
    assert fault(json.dumps([{"quote": ROSE, "source": "S-0001"}, {"quote": CALM, "source": B}])) is None


@pytest.mark.parametrize("form", ["{}", "<{}>", "[{0}]({0})"])
def test_an_address_among_the_quoted_words_must_be_in_the_source(form, monkeypatch):
    monkeypatch.setitem(PAGES, "S-0002", [CitedPage("S-0002", B, b"Pay at https://b.example/pay by noon.")])
    real, other = form.format("https://b.example/pay"), form.format("https://other.example/pay")
    assert fault(f'"Pay at {real} by noon" [S-0002]') is None
    assert "is not in S-0002" in fault(f'"Pay at {other} by noon" [S-0002]')
    assert "is not in S-0001" in fault(f'"price rose {other} by five per cent" [S-0001]')


def test_single_marks_quote_words_that_begin_with_a_figure_but_not_a_decade():
    assert "is not in S-0001" in fault(f"\"{ROSE}\" [S-0001] and '50 cafés closed' [S-0001]")
    assert fault(f"Since the '90s, the cafés' \"{ROSE}\" [S-0001]") is None

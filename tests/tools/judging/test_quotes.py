import json

import pytest

from holdco.tools.judging.documents import Document, Failed
from holdco.tools.judging.quotes import occur
from tests.support.checks import outcome

SOURCE = """We can't ship before
the 15th — the **final** build is illegal, and costs 2.5 million.
She said "wait for [the audit](audit.md) first" twice. The dogs' bowls are full.
Ещё не всё готово. 我们明天发布产品。
"""


def judge(text, source=SOURCE):
    occur(Document("a", text), [Document("b", source)])


@pytest.mark.parametrize(
    "text",
    [
        'He said "we can’t ship\nbefore the 15th," and left.',
        "“…the 15th--the ﬁnal build…”",
        "«Еще не все готово», „не всё“",
        "“She said ‘wait for the audit first’ twice.”",
        "«She said «wait for the audit first» twice»",
        "It’s ‘The dogs’ bowls are full’ again",
        "> We can't ship\n> before the 15th\n> — The lead",
        '> "We can\'t ship" — The lead',
        "> We can't ship\n>\n> — The lead",
        "> [!NOTE]\n> Our own words.\n\n“We can't ship”",
        'A 3" pipe, `print("x")`, [a](b "title") and "the final build"\n\n```\n"code"\n```',
        '<p class="lead">&ldquo;the final build&rdquo;</p>',
        "“明天发布”",
        '{"items": [{"task": "Wait", "quote": "We can\'t ship"}]}',
    ],
)
def test_a_faithful_quotation_passes_whatever_its_typography(text):
    judge(text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("No marks here.", "no quotation"),
        ('Only "" and "..."', "no quotation"),
        ("[]", "no quotation"),
        ('"We can"', "1 of 1"),
        ('"legal"', "1 of 1"),
        ('"5 million"', "1 of 1"),
        ('"We … ship"', "1 of 1"),
        (
            '"final build"\nand “We can\'t ship before the 16th”',
            'line 2 (it departs from the source at "16th")',
        ),
        ('"final build" and "made up', "is never closed"),
        ('"final build"\n\n    He said "made up"', "made up"),
        ('"final build"\n\n> made up', "made up"),
        ('"final build"\n\n> — made up', "made up"),
        ('"final build" and ‘made up’', "made up"),
        ('"final build"\n\n| a |\n|---|\n| «made up» |', "made up"),
        ('"final build"\n\n<div>“made up”</div>', "made up"),
        ('[{"quote": "final build"}, {"quote": ""}]', "$[1].quote"),
        ('[{"quote": "final build"}, {"task": "x"}]', '$[1] in a has no "quote"'),
    ],
)
def test_an_unfaithful_or_absent_quotation_fails(text, said):
    with pytest.raises(Failed) as failure:
        judge(text)
    assert said in str(failure.value)


def test_a_source_in_json_is_read_without_its_escapes():
    judge("«не всё готово»", json.dumps([{"said": "Ещё не\nвсё готово"}]))


def test_a_quotation_lies_in_any_one_source_and_never_across_two():
    sources = {"attachment:x": "one two", "y": "three four"}
    assert outcome("@quotes a attachment:x y", {"a": '"one two" "four"'}, sources) is None
    assert "two three" in outcome("@quotes a attachment:x y", {"a": '"two three"', "y": "two three"}, sources)


def test_verbatim_needs_no_quotation_and_no_source_but_passes_no_false_one():
    check = "@verbatim post.md gone.txt notes.txt"
    assert outcome(check, {"post.md": "Nothing is quoted."}) is None
    assert outcome(check, {"post.md": 'She said "it works".', "notes.txt": "Yes, it works."}) is None
    assert "not in notes.txt" in outcome(check, {"post.md": 'She said "it fails".', "notes.txt": "It works."})
    assert "there is none" in outcome(check, {"post.md": 'She said "it works".'})
    assert "does not exist" in outcome(check, {"notes.txt": "It works."})

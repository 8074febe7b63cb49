import pytest

from holdco.tools.web.extraction import text_of

WORDS = "Цена выросла на пять процентов, сообщил завод."


@pytest.mark.parametrize(
    ("charset", "head", "encoding"),
    [
        ("windows-1251", "", "cp1251"),
        (None, '<meta charset="koi8-r">', "koi8-r"),
        ("iso-8859-1", "", "utf-8"),
        (None, "", "utf-16"),
    ],
)
def test_a_page_is_read_in_its_encoding(charset, head, encoding):
    raw = f"<html><head>{head}</head><body><p>{WORDS}</p></body></html>".encode(encoding)
    assert text_of("http://a.example", "text/html", charset, raw) == WORDS


def test_a_fragment_is_read_and_plain_text_is_left_as_it_is():
    assert text_of("http://a.example", "text/html", None, b"<p>Open at nine.</p>") == "Open at nine."
    assert text_of("http://a.example", "application/json", None, b'{"a": "<b>"}') == '{"a": "<b>"}'
    assert text_of("http://a.example", "audio/wav", None, b"RIFF\0\0\0\0") is None


def test_nested_styles_keep_their_order_and_marks_that_change_the_meaning_stay():
    filler = "<p>The shop opens at nine, and closes when the last customer has left it.</p>" * 5
    line = "<p>Ask for <code>tea<em>X</em>.<em>Y</em></code> now: 10<sup>3</sup> cups at <del>9</del> 7.</p>"
    text = text_of("http://a.example", "text/html", None, f"<article>{line}{filler}</article>".encode())
    assert "Ask for teaX.Y now" in text and "103" not in text and "at 9 7" not in text

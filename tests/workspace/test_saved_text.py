import pytest

from holdco.company import settings
from holdco.decoding import decode
from holdco.refusal import Refusal
from holdco.runtime.desk import Desk
from holdco.workspace.skills import find_skill
from holdco.workspace.validation import parse_toml
from holdco.workspace.write_back import replace_file

SITE = "directions/site/direction.toml"
WORDS = {
    "cp1251": ["Плитка", "да", "ООО", "ИТОГО", "дизайн", "100 руб.", "SEO-аудит", "Счёт №5 — «Ромашка»"],
    "cp1252": ["España", "€5", "£12", "créé", "Tromsø", "1\xa0234", "naïve résumé à côté", "“it’s”"],
    "cp1250": ["Zażółć gęślą jaźń, sprawdzić faktury"],
    "cp932": ["請求書を確認してください"],
}


def test_a_few_words_among_english_keys_show_their_code_page():
    for encoding, words in WORDS.items():
        texts = [f'# What the direction is for\ngoal = "{each}"\n' for each in words]
        assert [decode(text.encode(encoding)) for text in texts] == texts


def test_a_line_of_cyrillic_capitals_is_read_as_windows_1251():
    text = 'title = "ООО РОМАШКА ИТОГО СУММА"\n'
    assert decode(text.encode("cp1251")) == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_settles_the_encoding_of_a_single_word(encoding):
    assert decode("\ufeff日本語".encode(encoding)) == "日本語"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1251"])
def test_settings_roles_skills_and_briefs_from_notepad_keep_their_words(holding, encoding):
    def save(path, text):
        (file := holding.root / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding, newline="\r\n")
        return file

    site = save(SITE, '# Заметка\ngoal = "Сайт о плитке"\n')
    save("skills/tiling/SKILL.md", "---\nname: tiling\ndescription: Укладка\n---\nШаги\n")
    save("roles/tiler.toml", 'duty = "execute"\nskills = ["tiling"]\ninstructions = """\nКлади\nровно"""\n')
    save("rehearsal.toml", '[[run]]\nduty = "plan"\nturns = [{ text = "Готово" }]\n')
    holding.cli("task", "import", save("a.md", "# Гайд\n\n## Criteria\n- Кратко\n"), "--direction", "site")
    holding.cli("budget", "set", "site", "usd=1")
    holding.cli("check")
    assert (holding.task()["title"], holding.task()["criteria"]) == ("Гайд", ["Кратко"])
    written = site.read_bytes().decode("cp1251" if encoding == "cp1251" else "utf-8")
    assert written.startswith('# Заметка\r\ngoal = "Сайт о плитке"\r\n') and "usd = 1" in written
    assert find_skill(holding.root, "site", "tiling").description == "Укладка"
    with Desk(holding.workspace) as desk:
        assert desk.act(settings.current).roles("site")["tiler"].file.instructions == "Клади\nровно"


def test_writing_back_loses_no_letter_whatever_the_code_page_was_taken_for(tmp_path):
    (file := tmp_path / "a.toml").write_bytes(misread := "# Я\n".encode("cp1251"))
    replace_file(file, decode(misread) + "usd = 1\n")
    assert file.read_bytes() == misread + b"usd = 1\n"
    replace_file(file, "# 日本\n")
    assert file.read_bytes() == "# 日本\n".encode()


@pytest.mark.parametrize("value", ["2,5", "$5", "1 000", "5 €", "{ usd = 1,000 }", "'5"])
def test_a_number_that_toml_cannot_read_gets_advice(value):
    with pytest.raises(Refusal) as refused:
        parse_toml(f"# 1,5\nbudget = {value}\n", "holding.toml")
    assert ("1250.5" in refused.value.sentence) == (value != "'5")

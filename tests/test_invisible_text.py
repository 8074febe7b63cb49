from holdco.text import printable


def test_invisible_characters_are_spelt_out_and_joined_emoji_are_not():
    assert printable("pay\u200b\U000e0041") == "pay\\u200b\\U000e0041"
    assert printable("👩\u200d🔧") == "👩\u200d🔧"

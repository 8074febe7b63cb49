import subprocess
import sys

import pytest

from holdco.company.faults import FaultKind
from holdco.models.port import ModelFault
from holdco.models.providers import connect
from holdco.workspace.model_schema import Model


def setup_sentence(root, **settings):
    with pytest.raises(ModelFault) as raised:
        connect(Model(**settings), root)
    assert raised.value.fault.kind is FaultKind.SETUP
    return raised.value.fault.sentence


@pytest.mark.parametrize("key", [None, "", " \n", "secret one", "secret\nX-Other: 1", "secret…"])
def test_a_key_that_cannot_be_sent_says_what_to_set_and_is_not_shown(monkeypatch, tmp_path, key):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-the-one-that-was-named")
    if key is not None:
        monkeypatch.setenv("ACME_KEY", key)
    sentence = setup_sentence(tmp_path, provider="anthropic", name="m", api_key_env="ACME_KEY")
    assert sentence.startswith("ACME_KEY ")
    assert "secret" not in sentence


@pytest.mark.parametrize(
    "url", ["http://127.0.0.1:port", "http://127.0.0.1:99999", "http:///v1", "http://me:secret@127.0.0.1:1"]
)
def test_an_unusable_address_is_found_before_sending(monkeypatch, tmp_path, url):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    sentence = setup_sentence(tmp_path, provider="anthropic", name="m", base_url=url)
    assert "base_url" in sentence
    assert "secret" not in sentence


@pytest.mark.parametrize("path", ["missing.toml", ".", "a\0b"])
def test_a_script_that_cannot_be_read_is_named(tmp_path, path):
    assert "cannot be read" in setup_sentence(tmp_path, provider="script", path=path)


def test_a_script_loads_neither_the_sdk_nor_the_price_list(tmp_path):
    (tmp_path / "s.toml").write_text("[[run]]\nturns = []")
    program = """
import sys, pathlib
from holdco.models import prices, providers
from holdco.workspace.model_schema import Model
model = Model(provider="script", path="s.toml")
providers.connect(model, pathlib.Path()), prices.rates_for(model)
print(sorted({"anthropic", "aiohttp", "genai_prices"} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True) == "[]\n"

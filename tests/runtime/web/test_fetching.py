"""The roles are scripted. The sites, the gate and the store are real."""

import gzip
import subprocess
import sys
from hashlib import sha256

from tests.support.holding import FILES, call
from tests.support.web import WEB, open_web, page, redirect, results_of

TEXT = "text/plain"


def fetch(url):
    return call("fetch_page", url=url)


def test_a_private_address_is_refused_however_it_is_reached(holding, network, site):
    inner = network.site("127.0.0.2")
    network.names = {"inner.test": ["127.0.0.2"], "mapped.test": ["::ffff:127.0.0.2"]}
    site.pages = {"/by-address": redirect(inner.url), "/by-name": redirect(f"http://inner.test:{inner.port}")}
    other_port = network.site()
    open_web(holding, allow_private=[f"127.0.0.1:{site.port}"])
    hosts = ("127.0.0.2", "inner.test", "mapped.test", "[::ffff:127.0.0.2]")
    urls = [*(f"http://{host}:{inner.port}" for host in hosts), other_port.url]
    told = results_of(holding, *[fetch(each) for each in (*urls, *(site.url + path for path in site.pages))])
    assert len(told) == 7 and all(failed and "is a private address" in text for text, failed in told)
    assert site.paths == list(site.pages) and not inner.requests and not other_port.requests
    assert len(holding.events("tool_refused")) == 7


def test_a_changed_dns_answer_gains_nothing(holding, network, site):
    inner = network.site("127.0.0.2", site.port)
    network.names = {"shifty.test": ["127.0.0.1", "127.0.0.2"], "both.test": ["127.0.0.2 127.0.0.1"]}
    site.pages = {"/": redirect("/again"), "/both": page("outer", TEXT)}
    open_web(holding, allow_private=["127.0.0.1"])
    shifted, both = results_of(
        holding, fetch(f"http://shifty.test:{site.port}/"), fetch(f"http://both.test:{site.port}/both")
    )
    assert "is a private address" in shifted[0] and "outer" in both[0]
    assert site.paths == ["/", "/both"] and not inner.requests
    assert site.requests[0][1]["Host"] == f"shifty.test:{site.port}"


def test_every_hop_needs_the_capability_before_its_name_is_looked_up(holding, network, site):
    network.names = {name: ["127.0.0.1"] for name in ("a.docs.test", "bad.docs.test", "other.test")}
    site.pages = {"/out": redirect(f"http://other.test:{site.port}/x"), "/file": redirect("file:///x")}
    held, barred = [*FILES, "fetch_page(*.docs.test)"], {"exclusions": ["fetch_page(bad.docs.test)"]}
    open_web(holding, held, barred, allow_private=["127.0.0.1"])
    places = [("other.test", "x"), ("BAD.docs.test.", "x"), ("a.docs.test", "out"), ("a.docs.test", "file")]
    told = results_of(holding, *[fetch(f"http://{host}:{site.port}/{path}") for host, path in places])
    expected = (
        "outside your grant",
        "mandate excludes",
        "redirects to other.test",
        "not a plain web address",
    )
    assert all(said in text for said, (text, _) in zip(expected, told, strict=True))
    assert set(network.looked_up) == {"a.docs.test"} and site.paths == ["/out", "/file"]


def test_size_time_and_redirects_are_bounded_and_the_time_is_charged(holding, site):
    site.pages = {
        "/large": page("x" * 200_000, TEXT),
        "/packed": page(gzip.compress(b"x" * 20_000_000, 1), TEXT, Content_Encoding="gzip"),
        "/broken": page("not gzip", TEXT, Content_Encoding="gzip"),
        "/loop": redirect("/loop"),
    }
    open_web(holding, allow_private=["127.0.0.1"], page_mb=0.15, redirects=2)
    told = results_of(holding, *[fetch(site.url + path) for path in (*site.pages, "/gone")])
    expected = ("page_mb", "page_mb", "broken answer", "web.redirects", "HTTP 404")
    assert all(said in text for said, (text, _) in zip(expected, told, strict=True))
    assert site.paths.count("/loop") == 3 and holding.json("source", "list") == []
    site.pages["/slow"] = "hang"
    open_web(holding, allow_private=["127.0.0.1"], timeout_seconds=0.05)
    assert "longer than the limit" in results_of(holding, fetch(f"{site.url}/slow"))[0][0]
    assert len(holding.events("time_settled")) == 6 and holding.states() == ["done", "done"]


def test_no_proxy_cookie_password_or_secret_goes_out(holding, network, site, monkeypatch, tmp_path):
    proxy, secret = network.site(), "dummy/secret value"
    (tmp_path / "netrc").write_text("default login me password dummy-word\n")
    for name, value in {"http_proxy": proxy.url, "no_proxy": "", "NETRC": tmp_path / "netrc"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("SHOP_TOKEN", secret)
    site.pages = {"/": redirect("/next", Set_Cookie="seen=1"), "/next": page(f"It is {secret}.", TEXT)}
    open_web(holding, allow_private=["127.0.0.1"], searxng=site.url)
    holding.direction(capabilities=WEB, secrets={"TOKEN": {"env": "SHOP_TOKEN"}})
    spellings = (secret, "%64ummy/secret%20value", "dummy%2Fsecret+value", secret.encode().hex())
    leaks = [*(fetch(f"{site.url}/?k={each}") for each in spellings), call("search", query=f"is {secret}")]
    fetched, *refused = results_of(holding, fetch(site.url), *leaks)
    assert "It is [secret]." in fetched[0] and secret not in holding.cli("source", "show", "1")
    assert len(refused) == 5 and all("holds a secret" in text for text, _ in refused)
    assert site.paths == ["/", "/next"] and not proxy.requests
    assert not {"Cookie", "Authorization"} & {name for _, headers, _ in site.requests for name in headers}


def test_a_long_page_is_stored_whole_read_in_parts_and_sealed_in_its_direction(holding, site):
    text = "".join(f"Line {number} of the log.\n" for number in range(3000)) + "\x1b[2J"
    site.pages = {"/": redirect("/log"), "/log": page(text, TEXT)}
    open_web(holding, allow_private=["127.0.0.1"])
    holding.direction("shop", capabilities=WEB)
    first, second, found = results_of(
        holding,
        fetch(site.url),
        call("read_source", source="S-0001", start=20_000),
        call("read_source", source=f"{site.url}/log#end", find="line 2999  of"),
    )
    assert text[:20_000] in first[0] and "start=20000" in first[0] and text[20_000:40_000] in second[0]
    assert "Line 2999" in found[0] and found[0].endswith("[The end.]") and len(site.requests) == 2

    stored = holding.json("source", "show", "S-0001")
    assert (stored["text"], stored["sha256"]) == (text, sha256(text.encode()).hexdigest())
    assert (stored["url"], stored["final_url"]) == (f"{site.url}/", f"{site.url}/log")
    assert "\x1b" not in holding.cli("source", "show", "s-1")
    assert "/log" in holding.cli("source", "list", "--task", "T-0001")
    assert holding.json("source", "list", "--direction", "shop") == []
    assert "no source" in holding.cli("source", "show", "S-0002", status=1)
    asked = [call("read_source", source=each) for each in ("S-0001", site.url)]
    assert [failed for _, failed in results_of(holding, *asked, to="shop")] == [True, True]


def test_mistakes_in_the_settings_are_named(holding):
    for web, said in [
        ({"allow_private": ["http://wiki.lan/"]}, "is not a host, an address or a network"),
        ({"searxng": "localhost:8888"}, "is not a web address"),
        ({"search_model": "default"}, "anthropic"),
    ]:
        open_web(holding, **web)
        assert said in holding.cli("task", "list", status=1)


def test_a_pause_is_obeyed_between_two_hops_and_nothing_stays_reserved(holding, site):
    def pausing():
        site.pages["/"] = redirect("/next")
        subprocess.run([sys.executable, "-m", "holdco", "-w", holding.root, "pause"], capture_output=True)
        return site.pages["/"]

    site.pages = {"/": pausing, "/next": page("Here.", TEXT)}
    open_web(holding, allow_private=["127.0.0.1"])
    assert results_of(holding, fetch(site.url)) == [] and site.paths == ["/"]
    assert len(holding.events("time_settled")) == 1
    holding.cli("resume")
    holding.run()
    assert "Here." in holding.tool_results()[0][0]

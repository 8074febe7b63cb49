"""Values only: nothing here looks up a name or opens a socket."""

from ipaddress import ip_address

import pytest

from holdco.addresses import Place, host_pattern, is_public, may_connect, web_url


def test_only_ordinary_global_addresses_are_public():
    private = """127.0.0.2 10.1.2.3 172.16.0.9 192.168.1.9 169.254.7.7 100.64.0.9 0.0.0.0 224.0.0.9
    192.0.0.200 255.255.255.255 198.18.0.9 ::1 :: fe80::9 fc00::9 fec0::9 ff0e::9 ::ffff:127.0.0.2
    ::ffff:11.0.0.9 ::127.0.0.2 64:ff9b::7f00:2 2002:7f00:2:: 2001::9"""
    assert [each for each in private.split() if is_public(ip_address(each))] == []
    assert is_public(ip_address("11.0.0.9")) and is_public(ip_address("2a00::9"))


def test_an_address_has_one_spelling():
    assert str(web_url(" HTTP://Docs.Example.:80/a b?q=1%2B2#part")) == "http://docs.example/a%20b?q=1%2B2"
    assert web_url("https://пример.example").raw_host == host_pattern("Пример.example")
    assert host_pattern("*.Docs.Example.") == "*.docs.example"


@pytest.mark.parametrize(
    "text",
    [
        *("docs.example", "file:///notes", "ftp://docs.example", "http://", "http://docs.example:0"),
        *("http://me:word@docs.example", "http://127.2", "http://2130706434", "http://0x7f000002"),
        *("http://0177.0.0.2", "http://[fe80::9%25lo]", "http://a..example", "http://a.example:99999"),
    ],
)
def test_what_is_not_a_plain_web_address_is_refused(text):
    with pytest.raises(ValueError, match="web address"):
        web_url(text)


def test_a_named_place_opens_only_itself():
    named = [Place.parse(each) for each in ("Wiki.lan", "127.0.0.1:8080", "10.1.0.0/16", "[::1]:81")]

    def opens(host, address, port):
        return may_connect(named, host, ip_address(address), port)

    assert opens("wiki.lan", "192.168.1.9", 80) and not opens("a.wiki.lan", "192.168.1.9", 80)
    assert opens("x", "127.0.0.1", 8080) and not opens("x", "127.0.0.1", 8081)
    assert opens("x", "10.1.9.9", 443) and not opens("x", "10.2.0.9", 443)
    assert opens("x", "::1", 81) and not opens("x", "::ffff:127.0.0.1", 8080)

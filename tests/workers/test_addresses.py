"""The guard only judges addresses. Nothing here opens a connection or asks a name server."""

from ipaddress import ip_address, ip_network

import pytest

from workers import addresses
from workers.addresses import TargetRefused, is_public, vet

PUBLIC = "93.184.215.14"


@pytest.fixture
def resolves_to(monkeypatch):
    def answer(*found):
        monkeypatch.setattr(addresses, "resolve", lambda host: [ip_address(address) for address in found])

    answer(PUBLIC)
    return answer


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.0.1", "100.64.0.1"),
        *(
            "192.0.0.192",
            "224.0.0.1",
            "255.255.255.255",
            "::1",
            "::",
            "fe80::1",
            "fd00::1",
            "fec0::1",
            "ff02::1",
        ),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::", "2001::1"),
    ],
)
def test_an_address_inside_a_network_is_not_public_in_any_wrapping(address):
    assert not is_public(ip_address(address))


def test_public_addresses_are_public_in_every_wrapping():
    assert all(
        is_public(ip_address(a)) for a in (PUBLIC, f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}", "2606:2800::1")
    )


@pytest.mark.parametrize(
    "url",
    [
        "",
        "a.example",
        "ftp://a.example",
        "https://",
        "https://u:p@a.example",
        "http://a.example",
        "https://a:99999",
    ],
)
def test_a_public_target_must_be_a_plain_https_url(url, resolves_to):
    with pytest.raises(TargetRefused):
        vet(url, ())


def test_one_private_address_among_public_ones_refuses_the_host(resolves_to):
    resolves_to(PUBLIC, "10.0.0.7")
    with pytest.raises(TargetRefused, match="INTAGLIO_WEBHOOK_NETWORKS"):
        vet("https://a.example", [ip_network("192.168.0.0/16")])


def test_an_allowed_network_may_be_reached_even_without_tls(resolves_to):
    resolves_to("10.0.0.7")
    assert vet("http://a.example:81/x", [ip_network("10.0.0.0/24")])[1] == [ip_address("10.0.0.7")]

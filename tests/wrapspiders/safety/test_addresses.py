"""Nothing here opens a socket or asks a resolver."""

import pytest

from wrapspiders.safety.addresses import kind_of, literal_address

KINDS = {
    "loopback": [
        "127.0.0.9",
        "::1",
        "0.0.0.0",
        "::ffff:127.0.0.1",
        "2130706433",
        "0x7f.1",
        "shop.localhost.",
    ],
    "private": [
        "10.1.2.3",
        "192.168.0.9",
        "100.64.0.1",
        "fd00::1",
        "224.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ],
    "link-local": ["169.254.7.7", "fe80::1"],
    "public": ["11.22.33.44", "2a00::1", "::ffff:11.22.33.44"],
}


@pytest.mark.parametrize(("host", "kind"), [(host, kind) for kind, hosts in KINDS.items() for host in hosts])
def test_the_kind_of_an_address_in_any_spelling(host, kind):
    assert kind_of(literal_address(host)) == kind


@pytest.mark.parametrize("host", ["shop.example", "127.0.0.1.example", "notlocalhost"])
def test_a_name_is_no_literal(host):
    assert literal_address(host) is None

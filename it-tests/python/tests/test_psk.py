"""TLS with a pre-shared key (RFC 9431 section 2.2.3.2)."""

from dataclasses import replace

import pytest
from OpenSSL import SSL

from ace_mqtt.ace import Hs256Key, Token
from ace_mqtt.packets import NOT_AUTHORIZED, Kind, Version
from ace_mqtt.tls import PreSharedKey, TlsVersion
from stack import Account, Stack, assert_round_trip, refused


@pytest.mark.parametrize("version", list(Version))
def test_key_of_an_uploaded_token_gives_its_rights(
    stack: Stack, account: Account, version: Version, tls: TlsVersion
) -> None:
    client = stack.open(version, tls, uploaded(stack, account))
    client.connect_without_credentials(account.name)

    assert_round_trip(client, account.topic("a"))
    assert client.subscribe("other/a") == [NOT_AUTHORIZED if version is Version.V5 else 0x80]


def test_wrong_key_fails_the_handshake(stack: Stack, account: Account, tls: TlsVersion) -> None:
    psk = replace(uploaded(stack, account), key=bytes(32))

    with pytest.raises(SSL.Error, match=r"decrypt error|bad record mac"):
        stack.open(tls=tls, psk=psk)


def test_identity_that_was_never_uploaded_fails_the_handshake(
    stack: Stack, account: Account, tls: TlsVersion
) -> None:
    # On TLS 1.3 the broker goes on with its certificate, which this client does not take.
    expected = "unknown psk identity" if tls is TlsVersion.V1_2 else "certificate verify failed"

    with pytest.raises(SSL.Error, match=expected):
        stack.open(tls=tls, psk=psk_of(account.token()))


def test_key_does_not_give_another_clients_identifier(stack: Stack, account: Account) -> None:
    client = stack.open(psk=uploaded(stack, account))

    with refused(Kind.CONNACK):
        client.connect_without_credentials(stack.register().name)


def uploaded(stack: Stack, account: Account) -> PreSharedKey:
    token = account.token()
    stack.uploader().upload(token)
    return psk_of(token)


def psk_of(token: Token) -> PreSharedKey:
    assert isinstance(token.key, Hs256Key)
    return PreSharedKey(token.key.psk_identity(), token.key.secret)

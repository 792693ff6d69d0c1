"""Finding the authorization server (RFC 9431 section 2.4.1)."""

from pathlib import Path

import pytest

from ace_mqtt import packets
from ace_mqtt.ace import Hint
from ace_mqtt.authorization import TokenSource
from ace_mqtt.client import RefusedError
from ace_mqtt.packets import NOT_AUTHORIZED, Kind, ProtocolError, Version
from stack import Account, Stack, assert_round_trip


def test_hint_leads_to_a_token(stack: Stack, account: Account) -> None:
    hint = stack.open().discover(account.name)

    assert hint == Hint(f"{stack.as_url}/token", stack.audience)
    token = account.tokens.following(hint, trusted_origins=[stack.as_url]).request()
    client = stack.open()
    client.connect(account.name, token)
    assert_round_trip(client, account.topic("a"))


def test_connect_without_a_method_gets_the_hint(stack: Stack, account: Account) -> None:
    client = stack.open()
    client.connection.send(packets.connect(Version.V5, account.name))

    with pytest.raises(RefusedError) as caught:
        client.expect(Kind.CONNACK)

    assert caught.value.packet.reason == NOT_AUTHORIZED
    assert caught.value.hint() == Hint(f"{stack.as_url}/token", stack.audience)


@pytest.mark.parametrize(
    "endpoint",
    ["https://other.invalid/token", "http://as.invalid/token", "https://as.invalid@other.invalid/"],
)
def test_untrusted_hint_is_not_followed(endpoint: str) -> None:
    source = TokenSource("https://as.invalid/token", Path("ca.pem"), "py", "secret")

    with pytest.raises(ProtocolError, match="untrusted"):
        source.following(Hint(endpoint), trusted_origins=["https://as.invalid"])


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"AS": 1}', '{"AS": "a", "audience": 1}'])
def test_malformed_hint_is_rejected(text: str) -> None:
    with pytest.raises(ProtocolError, match="hint"):
        Hint.parse(text)

"""Uploading a token (RFC 9431 section 2.2.2), and the challenge for it (section 2.2.4.2.2)."""

from dataclasses import replace

import pytest

from ace_mqtt.ace import AUTHZ_INFO, Token, from_base64url, to_base64url
from ace_mqtt.packets import NOT_AUTHORIZED, PAYLOAD_FORMAT_INVALID, Kind, Version
from stack import Account, Stack, assert_closed, assert_round_trip, refused

ANSWER_BY_QOS = {0: Kind.DISCONNECT, 1: Kind.PUBACK, 2: Kind.PUBREC}


@pytest.mark.parametrize("qos", [1, 2])
def test_uploaded_token_is_proved_by_a_challenge(
    stack: Stack, account: Account, algorithm: str, qos: int
) -> None:
    token = account.token(algorithm)
    stack.uploader().upload(token, qos=qos)

    client = stack.open()
    client.connect_after_upload(account.name, token)

    assert_round_trip(client, account.topic("a"))


def test_upload_works_on_mqtt_3_1_1(stack: Stack, account: Account) -> None:
    token = account.token()
    stack.uploader(Version.V3_1_1).upload(token)

    client = stack.open()
    client.connect_after_upload(account.name, token)

    assert_round_trip(client, account.topic("a"))


def test_challenge_after_an_upload_needs_the_key(
    stack: Stack, account: Account, algorithm: str
) -> None:
    token = account.token(algorithm)
    stack.uploader().upload(token)

    with refused(Kind.CONNACK):
        stack.open().connect_after_upload(account.name, account.token(algorithm))


@pytest.mark.parametrize("qos", list(ANSWER_BY_QOS))
def test_invalid_token_is_not_authorized_and_not_kept(
    stack: Stack, account: Account, qos: int
) -> None:
    forged = altered(account.token())

    assert_upload_refused(stack, forged.text.encode(), qos, NOT_AUTHORIZED)

    assert stack.open().discover(account.name) is not None


@pytest.mark.parametrize("qos", list(ANSWER_BY_QOS))
@pytest.mark.parametrize("payload", [b"", b"no token", b"\xff\xfe"])
def test_unparsable_payload_is_a_format_error(stack: Stack, payload: bytes, qos: int) -> None:
    assert_upload_refused(stack, payload, qos, PAYLOAD_FORMAT_INVALID)


def test_nobody_subscribes_to_the_topic(stack: Stack) -> None:
    account = stack.register(subscribe=["#"])

    assert stack.uploader().subscribe(AUTHZ_INFO, "#") == [NOT_AUTHORIZED] * 2
    assert stack.helper(account).subscribe(AUTHZ_INFO) == [NOT_AUTHORIZED]


def test_wildcard_subscriber_sees_no_upload(stack: Stack, account: Account) -> None:
    watcher = stack.register(publish=["pymarker"], subscribe=["+"])
    client = stack.helper(watcher)
    assert client.subscribe("+") == [1]

    stack.uploader().upload(account.token())
    client.publish("pymarker", b"after")

    assert client.receive() == ("pymarker", b"after")


def test_uploader_gains_no_rights(stack: Stack, account: Account) -> None:
    uploader = stack.uploader()
    uploader.upload(account.token())

    with refused(Kind.PUBACK):
        uploader.publish(account.topic("a"), b"denied")


def test_other_listeners_admit_no_uploader(stack: Stack) -> None:
    with refused(Kind.CONNACK):
        stack.open().connect_without_credentials("anyone")


def assert_upload_refused(stack: Stack, payload: bytes, qos: int, reason: int) -> None:
    client = stack.uploader()
    with refused(ANSWER_BY_QOS[qos], reason):
        client.publish(AUTHZ_INFO, payload, qos=qos)
        client.expect(Kind.DISCONNECT)
    if qos == 0:
        assert_closed(client)


def altered(token: Token) -> Token:
    """The token with one bit of its signature or authentication tag changed."""
    head, _, last = token.text.rpartition(".")
    tag = from_base64url(last)
    return replace(token, text=f"{head}.{to_base64url(bytes([tag[0] ^ 1]) + tag[1:])}")

"""MQTT 3.1.1 (RFC 9431 section 6)."""

import time

import pytest

from ace_mqtt import ace, packets
from ace_mqtt.packets import Kind, Version
from ace_mqtt.tls import TlsVersion
from stack import Account, Stack, assert_closed, assert_round_trip, refused, with_proof

V3 = Version.V3_1_1
NOT_AUTHORIZED = 0x05
SUBSCRIPTION_FAILURE = 0x80


def test_round_trip(stack: Stack, account: Account, algorithm: str, tls: TlsVersion) -> None:
    client = stack.open(V3, tls)
    session_present = client.connect(account.name, account.token(algorithm))

    assert not session_present
    assert_round_trip(client, account.topic("a"))


def test_connect_without_a_token_is_refused(stack: Stack, account: Account) -> None:
    client = stack.open(V3)
    client.connection.send(packets.connect(V3, account.name))

    with refused(Kind.CONNACK, NOT_AUTHORIZED):
        client.expect(Kind.CONNACK)
    assert_closed(client)


def test_token_without_a_proof_gets_no_challenge(stack: Stack, account: Account) -> None:
    client = stack.open(V3)

    with refused(Kind.CONNACK, NOT_AUTHORIZED):
        client.connect(account.name, with_proof(account.token(), b""))
    assert_closed(client)


def test_tls_1_2_exporter_without_context_is_refused(stack: Stack, account: Account) -> None:
    token = account.token()
    client = stack.open(V3, TlsVersion.V1_2)
    exported = client.connection.export(ace.EXPORTER_LABEL, ace.EXPORTER_SIZE, None)

    with refused(Kind.CONNACK, NOT_AUTHORIZED):
        client.connect(account.name, with_proof(token, token.key.prove(exported)))


def test_there_is_no_reauthentication(stack: Stack, account: Account) -> None:
    client = stack.open(V3)
    client.connect(account.name, account.token())

    client.send_auth(packets.REAUTHENTICATE, account.token().challenge_request())

    assert_closed(client)


@pytest.mark.parametrize("acknowledged", [False, True], ids=["QoS0", "QoS1"])
def test_refused_publish_is_dropped_and_closes(
    stack: Stack, account: Account, acknowledged: bool
) -> None:
    topic = account.topic("denied")
    watcher = stack.helper(account)
    assert watcher.subscribe(topic) == [1]
    client = stack.open(V3)
    client.connect(account.name, account.token(scope=[(topic, ["sub"])]))

    client.connection.send(packets.publish(V3, 1, topic, b"denied", int(acknowledged)))

    assert_closed(client)
    watcher.publish(topic, b"marker")
    assert watcher.receive() == (topic, b"marker")


def test_refused_filter_fails_alone(stack: Stack, account: Account) -> None:
    topic = account.topic("a")
    client = stack.open(V3)
    client.connect(account.name, account.token())

    assert client.subscribe("py-other/#", topic) == [SUBSCRIPTION_FAILURE, 1]
    client.publish(topic, b"allowed")
    assert client.receive() == (topic, b"allowed")


def test_session_resumes_only_with_a_fresh_proof(
    stack: Stack, account: Account, algorithm: str
) -> None:
    topic, token = account.topic("a"), account.token(algorithm)
    first = stack.open(V3)
    recorded = with_proof(token, token.key.prove(first.exported()))
    first.connect(account.name, recorded, clean=False)
    assert first.subscribe(topic) == [1]
    first.disconnect()
    stack.helper(account).publish(topic, b"queued")

    with refused(Kind.CONNACK, NOT_AUTHORIZED):
        stack.open(V3).connect(account.name, recorded, clean=False)
    second = stack.open(V3)
    session_present = second.connect(account.name, account.token(algorithm), clean=False)

    assert session_present
    assert second.receive() == (topic, b"queued")


def test_delivery_outside_the_new_scope_closes(stack: Stack, account: Account) -> None:
    topic = account.topic("a")
    first = stack.open(V3)
    first.connect(account.name, account.token(), clean=False)
    assert first.subscribe(topic) == [1]
    first.disconnect()
    second = stack.open(V3)
    session_present = second.connect(
        account.name, account.token(scope=[(topic, ["pub"])]), clean=False
    )
    assert session_present

    stack.helper(account).publish(topic, b"denied")

    assert_closed(second)


def test_delivery_after_expiry_closes(stack: Stack, account: Account) -> None:
    topic, token = account.topic("a"), account.token()
    if token.expires_in > 10:
        pytest.skip("needs a stack with --token-lifetime of at most 10 seconds")
    client = stack.open(V3)
    client.connect(account.name, token)
    assert_round_trip(client, topic)
    time.sleep(token.expires_in)

    stack.helper(account).publish(topic, b"late")

    assert_closed(client)

"""Proofs of possession (RFC 9431 section 2.2.4.2) and re-authentication (section 4)."""

from dataclasses import replace

import pytest

from ace_mqtt import ace, packets
from ace_mqtt.ace import Token
from ace_mqtt.client import Client, Proof
from ace_mqtt.packets import CONTINUE_AUTHENTICATION, NOT_AUTHORIZED, Kind, Version
from ace_mqtt.tls import TlsVersion
from stack import Account, Stack, assert_closed, assert_round_trip, refused, with_proof


@pytest.mark.parametrize("proof", list(Proof))
def test_round_trip(
    stack: Stack, account: Account, proof: Proof, algorithm: str, tls: TlsVersion
) -> None:
    client = stack.open(tls=tls)
    session_present = client.connect(account.name, account.token(algorithm), proof)

    assert not session_present
    assert_round_trip(client, account.topic("a"))


def test_tls_1_2_exporter_without_context_is_refused(
    stack: Stack, account: Account, algorithm: str
) -> None:
    token = account.token(algorithm)
    client = stack.open(tls=TlsVersion.V1_2)
    exported = client.connection.export(ace.EXPORTER_LABEL, ace.EXPORTER_SIZE, None)

    with refused(Kind.CONNACK):
        client.connect(account.name, with_proof(token, token.key.prove(exported)))
    assert_closed(client)


def test_replayed_exporter_proof_is_refused(
    stack: Stack, account: Account, algorithm: str, tls: TlsVersion
) -> None:
    token = account.token(algorithm)
    first, second = stack.open(tls=tls), stack.open(tls=tls)
    recorded = with_proof(token, token.key.prove(first.exported()))
    first.connect(account.name, recorded)

    with refused(Kind.CONNACK):
        second.connect(account.name, recorded)
    assert_round_trip(first, account.topic("a"))


def test_replayed_challenge_answer_is_refused(
    stack: Stack, account: Account, algorithm: str
) -> None:
    token = account.token(algorithm)
    first, second = stack.open(), stack.open()
    answer = token.challenge_answer(ask_for_challenge(first, account, token), bytes(8))
    first.send_auth(CONTINUE_AUTHENTICATION, answer)
    first.expect(Kind.CONNACK)

    ask_for_challenge(second, account, token)
    second.send_auth(CONTINUE_AUTHENTICATION, answer)
    with refused(Kind.CONNACK):
        second.expect(Kind.CONNACK)
    assert_round_trip(first, account.topic("a"))


@pytest.mark.parametrize("first_proof", list(Proof))
def test_reauthentication_replaces_the_rights(
    stack: Stack, account: Account, first_proof: Proof, algorithm: str
) -> None:
    old, new = account.topic("old"), account.topic("new")
    client = stack.open()
    client.connect(account.name, account.token(scope=[(old, ["pub", "sub"])]), first_proof)
    client.publish(old, b"allowed")
    with refused(Kind.PUBACK):
        client.publish(new, b"denied")

    client.reauthenticate(account.token(algorithm, [(new, ["pub", "sub"])]))

    assert_round_trip(client, new)
    assert client.subscribe(old) == [NOT_AUTHORIZED]
    with refused(Kind.PUBACK):
        client.publish(old, b"denied")


def test_reauthentication_with_the_old_key_is_refused(
    stack: Stack, account: Account, algorithm: str
) -> None:
    old = account.token(algorithm)
    client = stack.open()
    client.connect(account.name, old)

    with refused(Kind.DISCONNECT):
        client.reauthenticate(replace(account.token(algorithm), key=old.key))
    assert_closed(client)


def test_reauthentication_by_exporter_is_refused(stack: Stack, account: Account) -> None:
    client = stack.open()
    client.connect(account.name, account.token())

    client.send_auth(packets.REAUTHENTICATE, account.token().exporter_data(client.exported()))

    with refused(Kind.DISCONNECT):
        client.expect(Kind.AUTH)
    assert_closed(client)


def ask_for_challenge(client: Client, account: Account, token: Token) -> bytes:
    properties = packets.authentication(ace.METHOD, token.challenge_request())
    client.connection.send(packets.connect(Version.V5, account.name, properties=properties))
    return client.expect_auth(CONTINUE_AUTHENTICATION)

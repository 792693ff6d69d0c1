"""Tokens that the broker must introspect (RFC 9431 section 2.2.5)."""

import secrets
from dataclasses import replace

import pytest

from ace_mqtt.client import Proof
from ace_mqtt.packets import NOT_AUTHORIZED, Kind, Version
from stack import Account, Stack, assert_round_trip, refused


@pytest.fixture
def opaque(account: Account) -> Account:
    opaque = Account(replace(account.tokens, token_format="opaque"))
    is_jwt = "." in opaque.token().text
    assert not is_jwt
    return opaque


@pytest.mark.parametrize(
    ("version", "proof"),
    [(Version.V5, Proof.EXPORTER), (Version.V5, Proof.CHALLENGE), (Version.V3_1_1, Proof.EXPORTER)],
)
def test_round_trip(
    stack: Stack, opaque: Account, version: Version, proof: Proof, algorithm: str
) -> None:
    client = stack.open(version)
    client.connect(opaque.name, opaque.token(algorithm), proof)

    assert_round_trip(client, opaque.topic("a"))


def test_reauthentication_takes_the_introspected_scope(stack: Stack, opaque: Account) -> None:
    client = stack.open()
    client.connect(opaque.name, opaque.token())

    client.reauthenticate(opaque.token(scope=[(opaque.topic("new"), ["pub", "sub"])]))

    assert_round_trip(client, opaque.topic("new"))
    assert client.subscribe(opaque.topic("old")) == [NOT_AUTHORIZED]


def test_upload(stack: Stack, opaque: Account) -> None:
    token = opaque.token()
    stack.uploader().upload(token)

    client = stack.open()
    client.connect_after_upload(opaque.name, token)

    assert_round_trip(client, opaque.topic("a"))


def test_unknown_token_and_wrong_key_are_refused(stack: Stack, opaque: Account) -> None:
    token = opaque.token()

    with refused(Kind.CONNACK):
        stack.open().connect(opaque.name, replace(token, text=secrets.token_urlsafe(32)))
    with refused(Kind.CONNACK):
        stack.open().connect(opaque.name, replace(token, key=opaque.token().key))

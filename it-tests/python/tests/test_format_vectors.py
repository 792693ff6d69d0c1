"""The examples in protocol/vectors/formats.txt, and HPKE against `cryptography`'s own."""

from pathlib import Path

import pytest
from cryptography.hazmat.primitives import hpke as library
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from ace_mqtt import envelope, hello, hpke, topics
from ace_mqtt.ace import Ed25519Key
from ace_mqtt.binary import MalformedError, NotAuthenticError
from ace_mqtt.content import MAX_PROPERTIES, Content
from ace_mqtt.envelope import Leg
from ace_mqtt.grant import Grant, Tee, key_claim
from ace_mqtt.packets import prefixed, user_property
from ace_mqtt.sealed import Session, UnprotectedError

FILE = Path(__file__).parents[3] / "protocol" / "vectors" / "formats.txt"
LINES = [line.split("\t") for line in FILE.read_text(encoding="utf-8").splitlines()]
ERRORS = {
    "malformed": MalformedError,
    "bad-signature": NotAuthenticError,
    "not-authentic": NotAuthenticError,
}


def rows(kind: str) -> dict[str, list[str]]:
    return {line[1]: line[2:] for line in LINES if line[0] == kind}


def vector(kind: str, name: str) -> bytes:
    return bytes.fromhex(rows(kind)[name][0])


ROOT = vector("value", "root_public")
HOLDER = Ed25519Key(Ed25519PrivateKey.from_private_bytes(vector("value", "holder_seed")))


def grant(name: str = "valid") -> Grant:
    return Grant.verify(vector("grant", name), ROOT)


@pytest.mark.parametrize("text", rows("filter"))
def test_filter(text: str) -> None:
    assert topics.is_filter(text) == (rows("filter")[text] == ["valid"])


@pytest.mark.parametrize(("text", "topic", "verdict"), [x[1:] for x in LINES if x[0] == "match"])
def test_match(text: str, topic: str, verdict: str) -> None:
    assert topics.matches(text, topic) == (verdict == "yes")


def test_key_claim() -> None:
    assert key_claim("bed1", HOLDER) == vector("claim", "valid")


@pytest.mark.parametrize("name", rows("grant"))
def test_grant(name: str) -> None:
    verdict = rows("grant")[name][-1]
    if verdict == "ok":
        assert (grant(name).principal, grant(name).public_key) == ("bed1", HOLDER.public_bytes())
    else:
        with pytest.raises(ERRORS[verdict]):
            grant(name)


@pytest.mark.parametrize("topic", rows("level"))
def test_level(topic: str) -> None:
    level = grant().level(topic)
    assert ["plain" if level is None else level.name.lower()] == rows("level")[topic]


def test_hpke_without_associated_data_opens_in_the_library() -> None:
    key = X25519PrivateKey.generate()
    suite = library.Suite(library.KEM.X25519, library.KDF.HKDF_SHA256, library.AEAD.AES_128_GCM)

    sealed = hpke.seal(key.public_key().public_bytes_raw(), b"info", b"", b"secret")

    assert suite.decrypt(sealed, key, b"info") == b"secret"


def test_hello_opens_with_the_relays_key() -> None:
    kdf = HKDF(SHA256(), 32, ROOT, b"propolis identity v1")
    relay = X25519PrivateKey.from_private_bytes(kdf.derive(vector("value", "device_secret")))
    secret, example = vector("value", "hello_secret"), vector("hello", "valid")

    assert hello.key_id(example) == vector("value", "key_id")
    for each in (example, hello.make(grant(), HOLDER, secret)):
        aad, enc, sealed = each[:-144], each[-144:-112], each[-112:-64]
        dh = relay.exchange(X25519PublicKey.from_public_bytes(enc))
        key, nonce = hpke.key_and_nonce(dh, enc, grant().relay_key, hello.INFO)
        assert aad == example[:-144]
        assert AESGCM(key).decrypt(nonce, sealed, aad) == secret


def example_content(repeats: int) -> Content:
    return Content(b"72 bpm" * repeats, "text/plain", "ward/reply", b"\x01\x02", [("lead", "II")])


@pytest.mark.parametrize("name", rows("message"))
def test_envelope(name: str) -> None:
    topic, text, repeats, verdict = rows("message")[name]
    data, secret = bytes.fromhex(text), vector("value", "hello_secret")

    if verdict == "ok":
        fields, content = envelope.unseal(data, Leg.DOWN, secret, topic)
        again = envelope.seal(fields, secret, topic, content)
        assert content == example_content(int(repeats))
        # A body has a random key.
        assert again == data if name == "padded" else len(again) == len(data)
    else:
        with pytest.raises(ERRORS[verdict]):
            envelope.unseal(data, Leg.DOWN, secret, topic)


@pytest.mark.parametrize("name", rows("envelope"))
def test_envelope_of_version_1(name: str) -> None:
    leg_name, topic, text, verdict = rows("envelope")[name]
    leg, data = Leg[leg_name.upper()], bytes.fromhex(text)
    secret = vector("value", "storage_secret" if leg is Leg.STORED else "hello_secret")

    if verdict == "ok":
        assert envelope.unseal(data, leg, secret, topic)[1] == example_content(1)
    else:
        with pytest.raises(ERRORS[verdict]):
            envelope.unseal(data, leg, secret, topic)


@pytest.mark.parametrize(
    "data",
    [
        prefixed(b"\x02\x01") + bytes(4),
        prefixed(b"\x03\x00\x00" * 2) + bytes(4),
        prefixed(b"\x03\x00\x01\xff") + bytes(4),
        prefixed(user_property("a", "b" * MAX_PROPERTIES)) + bytes(4),
        prefixed(b"") + (2).to_bytes(4) + b"x",
    ],
    ids=["unknown", "repeated", "not-utf-8", "long-properties", "short-payload"],
)
def test_malformed_content_is_refused(data: bytes) -> None:
    with pytest.raises(MalformedError):
        Content.decode(data)


def test_grant_without_a_relay_gives_no_session() -> None:
    assert grant("no-relay").tee is Tee.NONE
    with pytest.raises(UnprotectedError, match="no enrolled relay"):
        Session(grant("no-relay"), HOLDER, accept_development_tee=True)


@pytest.mark.parametrize("topic", ["ward/3/bed1/hr", "ward/notes/a/ecg"], ids=["plain", "e2e"])
def test_only_sealed_topics_are_sealed_for_the_relay(topic: str) -> None:
    session = Session(grant(), HOLDER, accept_development_tee=True)
    with pytest.raises(UnprotectedError):
        session.seal(topic, Content(b"72 bpm"))

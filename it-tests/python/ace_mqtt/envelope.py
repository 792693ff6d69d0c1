"""Sealing and opening one leg of a message. See "Envelope" in docs/reference/formats.md."""

import hashlib
import secrets
from dataclasses import dataclass
from enum import IntEnum, IntFlag

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from ace_mqtt import binary
from ace_mqtt.binary import MalformedError, NotAuthenticError, Reader
from ace_mqtt.content import Content
from ace_mqtt.grant import Level
from ace_mqtt.packets import prefixed

VERSION = 2
BODY_FOLLOWS = 8

_COUNTER_BITS = 32
_MAX_INLINE = 1024
_TICKET_SIZE = 52
_TAG_SIZE = 16


class Leg(IntEnum):
    UP = 1
    STORED = 2
    DOWN = 3


class Flags(IntFlag):
    RETAIN = 1
    WILL = 2
    EMPTY_PAYLOAD = 4


@dataclass(frozen=True)
class Envelope:
    """The fields before the ciphertext. Times are milliseconds since the epoch."""

    leg: Leg
    key_id: bytes
    salt: bytes
    counter: int
    flags: Flags
    origin: str
    run: bytes
    sequence: int
    sent_at: int
    expires_at: int = 0


def seal(envelope: Envelope, secret: bytes, topic: str, content: Content) -> bytes:
    if envelope.counter >> _COUNTER_BITS:
        raise ValueError("the salt's counter is used up")
    plaintext, body = content.encode(), b""
    if len(plaintext) > _MAX_INLINE:
        key = secrets.token_bytes(16)
        body = AESGCM(key).encrypt(bytes(12), plaintext, None)
        plaintext = key + hashlib.sha256(body).digest() + len(content.payload).to_bytes(4)
    fields = b"".join(
        (
            binary.header("E", VERSION),
            bytes([Level.SEALED, envelope.leg]),
            envelope.key_id,
            envelope.salt,
            envelope.counter.to_bytes(8),
            bytes([int(envelope.flags) | (BODY_FOLLOWS if body else 0)]),
            binary.bytes8(envelope.origin.encode()),
            envelope.run,
            envelope.sequence.to_bytes(8),
            envelope.sent_at.to_bytes(8),
            envelope.expires_at.to_bytes(8),
        )
    )
    aad = fields + prefixed(topic.encode())
    return fields + _cipher(envelope, secret).encrypt(_nonce(envelope), plaintext, aad) + body


def unseal(data: bytes, leg: Leg, secret: bytes, topic: str) -> tuple[Envelope, Content]:
    reader = Reader(data, "envelope")
    version = reader.header("E", VERSION)
    reader.require(reader.code(Level) is Level.SEALED, "is not of the level sealed")
    reader.require(reader.code(Leg) is leg, "is for another leg")
    envelope = Envelope(
        leg,
        key_id=reader.take(16),
        salt=reader.take(16),
        counter=reader.number(8, _COUNTER_BITS),
        flags=Flags((flags := reader.number(1, len(Flags) + (version > 1))) & ~BODY_FOLLOWS),
        origin=reader.name(),
        run=reader.take(16),
        sequence=reader.number(8),
        sent_at=reader.number(8),
        expires_at=reader.number(8),
    )
    aad = data[: len(data) - len(reader.rest)] + prefixed(topic.encode())
    ciphertext, body = split(reader, flags)
    try:
        plaintext = _cipher(envelope, secret).decrypt(_nonce(envelope), ciphertext, aad)
    except InvalidTag as error:
        raise NotAuthenticError("the envelope's tag does not verify") from error
    return envelope, content_of(plaintext, body, version)


def split(reader: Reader, flags: int) -> tuple[bytes, bytes | None]:
    """Takes the ciphertext, and the body if there is one."""
    if flags & BODY_FOLLOWS:
        return reader.take(_TICKET_SIZE + _TAG_SIZE), reader.rest
    reader.require(len(reader.rest) >= 2 + _TAG_SIZE, "is cut short")
    return reader.rest, None


def content_of(plaintext: bytes, body: bytes | None, version: int) -> Content:
    if body is None:
        return Content.decode(plaintext, version)
    ticket = Reader(plaintext, "envelope")
    key = ticket.take(16)
    # Every subscriber has the key, and could make another body whose tag verifies.
    if ticket.take(32) != hashlib.sha256(body).digest():
        raise NotAuthenticError("the body is not the one that its envelope names")
    try:
        content = Content.decode(AESGCM(key).decrypt(bytes(12), body, None), version)
    except InvalidTag as error:
        raise MalformedError("the body is not under the key that its envelope names") from error
    ticket.require(len(content.payload) == ticket.number(4), "states another size")
    return content


def _cipher(envelope: Envelope, secret: bytes) -> AESGCM:
    info = f"propolis {envelope.leg.name.lower()} v1".encode()
    return AESGCM(HKDF(SHA256(), 16, envelope.salt, info).derive(secret))


def _nonce(envelope: Envelope) -> bytes:
    return bytes(4) + envelope.counter.to_bytes(8)

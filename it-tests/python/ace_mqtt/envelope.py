"""Sealing and opening one leg of a message. See "Envelope" in docs/formats.md."""

from dataclasses import dataclass
from enum import IntEnum, IntFlag

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from ace_mqtt import binary
from ace_mqtt.binary import NotAuthenticError, Reader
from ace_mqtt.content import Content
from ace_mqtt.grant import Level
from ace_mqtt.packets import prefixed

_COUNTER_BITS = 32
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
    fields = b"".join(
        (
            binary.header("E"),
            bytes([Level.SEALED, envelope.leg]),
            envelope.key_id,
            envelope.salt,
            envelope.counter.to_bytes(8),
            bytes([envelope.flags]),
            binary.bytes8(envelope.origin.encode()),
            envelope.run,
            envelope.sequence.to_bytes(8),
            envelope.sent_at.to_bytes(8),
            envelope.expires_at.to_bytes(8),
        )
    )
    aad = fields + prefixed(topic.encode())
    return fields + _cipher(envelope, secret).encrypt(_nonce(envelope), content.encode(), aad)


def unseal(data: bytes, leg: Leg, secret: bytes, topic: str) -> tuple[Envelope, Content]:
    reader = Reader(data, "envelope")
    reader.header("E")
    reader.require(reader.code(Level) is Level.SEALED, "is not of the level sealed")
    reader.require(reader.code(Leg) is leg, "is for another leg")
    envelope = Envelope(
        leg,
        key_id=reader.take(16),
        salt=reader.take(16),
        counter=reader.number(8, _COUNTER_BITS),
        flags=Flags(reader.number(1, bits=len(Flags))),
        origin=reader.name(),
        run=reader.take(16),
        sequence=reader.number(8),
        sent_at=reader.number(8),
        expires_at=reader.number(8),
    )
    ciphertext = reader.rest
    reader.require(len(ciphertext) >= 2 + _TAG_SIZE, "is cut short")
    aad = data[: -len(ciphertext)] + prefixed(topic.encode())
    try:
        plaintext = _cipher(envelope, secret).decrypt(_nonce(envelope), ciphertext, aad)
    except InvalidTag as error:
        raise NotAuthenticError("the envelope's tag does not verify") from error
    return envelope, Content.decode(plaintext)


def _cipher(envelope: Envelope, secret: bytes) -> AESGCM:
    info = f"propolis {envelope.leg.name.lower()} v1".encode()
    return AESGCM(HKDF(SHA256(), 16, envelope.salt, info).derive(secret))


def _nonce(envelope: Envelope) -> bytes:
    return bytes(4) + envelope.counter.to_bytes(8)

"""Key claims and grants.

See "Key certificate", "Key claim" and "Grant" in docs/reference/formats.md.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Self

from ace_mqtt import binary, topics
from ace_mqtt.ace import Ed25519Key
from ace_mqtt.binary import SIGNATURE_SIZE, NotAuthenticError, Reader

_MAX_SIZE = 48_000
_CERTIFICATE_SIZE = 108


class Tee(IntEnum):
    NONE = 0
    SIMULATOR = 1
    OPTEE_DEVELOPMENT = 2
    OPTEE = 3


class RuleKind(IntEnum):
    ALLOW_PUBLISH = 1
    ALLOW_SUBSCRIBE = 2
    DENY_PUBLISH = 3
    DENY_SUBSCRIBE = 4


class Level(IntEnum):
    SEALED = 1
    E2E = 2
    E2E_UNSIGNED = 3


def key_claim(principal: str, key: Ed25519Key) -> bytes:
    """Shows Propolis that the client holds the key."""
    unsigned = binary.header("C") + binary.bytes8(principal.encode()) + key.public_bytes()
    return binary.sign(unsigned, key)


@dataclass(frozen=True)
class Grant:
    """What a principal may do. Times are milliseconds since the epoch."""

    encoded: bytes = field(repr=False)
    principal: str
    audience: str
    public_key: bytes
    issued_at: int
    expires_at: int
    tee: Tee
    relay_key: bytes
    rules: tuple[tuple[RuleKind, int, str], ...]
    protections: tuple[tuple[Level, str], ...]

    @classmethod
    def verify(cls, encoded: bytes, root_key: bytes) -> Self:
        """Reads a grant, and follows its signature to the root key."""
        reader = Reader(encoded, "grant")
        reader.require(len(encoded) <= _MAX_SIZE, f"has more than {_MAX_SIZE} bytes")
        reader.header("G")
        certificate = reader.take(_CERTIFICATE_SIZE)
        grant = cls(
            encoded,
            principal=reader.name(),
            audience=reader.name(),
            public_key=reader.take(32),
            issued_at=reader.number(8),
            expires_at=reader.number(8),
            tee=reader.code(Tee),
            relay_key=reader.take(32),
            rules=tuple(
                (reader.code(RuleKind), reader.number(8), _read_filter(reader))
                for _ in range(reader.number(2))
            ),
            protections=tuple(
                (reader.code(Level), _read_filter(reader)) for _ in range(reader.number(2))
            ),
        )
        reader.take(SIGNATURE_SIZE)
        reader.end()

        signing_key, not_after = _verify_certificate(certificate, root_key)
        binary.verify(encoded, signing_key, "grant")
        if grant.expires_at > not_after:
            raise NotAuthenticError("the grant outlasts its key certificate")
        return grant

    def level(self, topic: str) -> Level | None:
        """The topic's protection, or None if it is plain."""
        found = (level for level, each in self.protections if topics.matches(each, topic))
        return max(found, default=None)


def _read_filter(reader: Reader) -> str:
    text = reader.text()
    reader.require(topics.is_filter(text), "has an invalid filter")
    return text


def _verify_certificate(certificate: bytes, root_key: bytes) -> tuple[bytes, int]:
    reader = Reader(certificate, "key certificate")
    reader.header("K")
    signing_key, not_after = reader.take(32), reader.number(8)
    binary.verify(certificate, root_key, "key certificate")
    return signing_key, not_after

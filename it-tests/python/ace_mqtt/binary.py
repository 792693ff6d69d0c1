"""The building blocks of Propolis's binary objects.

See "Conventions" in docs/reference/formats.md.
"""

import hashlib
from enum import IntEnum
from typing import TypeVar

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from ace_mqtt.ace import Ed25519Key
from ace_mqtt.packets import ProtocolError

SIGNATURE_SIZE = 64

_MAX_NAME = 64

Code = TypeVar("Code", bound=IntEnum)


class MalformedError(ProtocolError):
    """An object is not in its format."""


class NotAuthenticError(ProtocolError):
    """A signature or a tag does not verify."""


def header(letter: str, version: int = 1) -> bytes:
    return b"PR" + letter.encode() + bytes([version])


def bytes8(data: bytes) -> bytes:
    return bytes([len(data)]) + data


def sign(unsigned: bytes, key: Ed25519Key) -> bytes:
    """Returns the object with its signature."""
    return unsigned + key.prove(_signed_message(unsigned))


def verify(signed: bytes, public_key: bytes, what: str) -> None:
    unsigned, signature = signed[:-SIGNATURE_SIZE], signed[-SIGNATURE_SIZE:]
    try:
        Ed25519PublicKey.from_public_bytes(public_key).verify(signature, _signed_message(unsigned))
    except InvalidSignature as error:
        raise NotAuthenticError(f"the signature of the {what} does not verify") from error


def _signed_message(unsigned: bytes) -> bytes:
    return unsigned[:4] + hashlib.sha256(unsigned).digest()


class Reader:
    """Takes fields from the front of an object. Errors call the object `what`."""

    def __init__(self, data: bytes, what: str) -> None:
        self.rest = data
        self._what = what

    def require(self, condition: bool, fault: str) -> None:
        if not condition:
            raise MalformedError(f"the {self._what} {fault}")

    def header(self, letter: str, newest: int = 1) -> int:
        """Returns the version."""
        taken = self.take(4)
        known = taken == header(letter, taken[3]) and 1 <= taken[3] <= newest
        self.require(known, "has another type or version")
        return taken[3]

    def take(self, size: int) -> bytes:
        self.require(size <= len(self.rest), "is cut short")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def number(self, size: int, bits: int = 63) -> int:
        value = int.from_bytes(self.take(size))
        self.require(value < 1 << bits, f"has a number of more than {bits} bits")
        return value

    def code(self, kind: type[Code]) -> Code:
        value = self.number(1)
        self.require(value in list(kind), f"has the unknown {kind.__name__} {value}")
        return kind(value)

    def bytes16(self) -> bytes:
        return self.take(self.number(2))

    def text(self) -> str:
        try:
            return self.bytes16().decode()
        except UnicodeDecodeError as error:
            raise MalformedError(f"the {self._what} has text that is not UTF-8") from error

    def name(self) -> str:
        encoded = self.take(self.number(1))
        name = encoded.decode(errors="surrogateescape")
        self.require(0 < len(encoded) <= _MAX_NAME and name.isprintable(), "has an invalid name")
        return name

    def end(self) -> None:
        self.require(not self.rest, "has bytes left over")

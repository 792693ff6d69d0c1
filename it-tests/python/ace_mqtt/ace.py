"""The keys, proofs and encodings of RFC 9431."""

import base64
import hmac
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, Self

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from ace_mqtt.packets import ProtocolError, prefixed

METHOD = "ace"
EXPORTER_LABEL = b"EXPORTER-ACE-MQTT-Sign-Challenge"
EXPORTER_SIZE = 32
NONCE_SIZE = 8
AUTHZ_INFO = "authz-info"
HINT_PROPERTY = "ace_as_hint"

Scope = Sequence[tuple[str, Sequence[Literal["pub", "sub"]]]]


def to_base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def from_base64url(text: str) -> bytes:
    return base64.b64decode(text + "=" * (-len(text) % 4), altchars=b"-_", validate=True)


def encode_scope(scope: Scope) -> str:
    """The text form of a scope (section 2.3)."""
    return to_base64url(json.dumps(scope, separators=(",", ":"), ensure_ascii=False).encode())


class Key(Protocol):
    """A proof-of-possession key (section 2.2.5)."""

    def prove(self, message: bytes) -> bytes: ...


@dataclass(frozen=True)
class Hs256Key:
    secret: bytes = field(repr=False)
    kid: str | None = None

    def psk_identity(self) -> bytes:
        """Names the uploaded token that is bound to this key (section 2.2.3.2)."""
        if self.kid is None:
            raise ProtocolError("the key has no kid")
        return json.dumps({"cnf": {"jwk": {"kty": "oct", "kid": self.kid}}}).encode()

    def prove(self, message: bytes) -> bytes:
        return hmac.digest(self.secret, message, "sha256")


@dataclass(frozen=True)
class Ed25519Key:
    private: Ed25519PrivateKey = field(default_factory=Ed25519PrivateKey.generate, repr=False)

    def prove(self, message: bytes) -> bytes:
        return self.private.sign(message)

    def public_bytes(self) -> bytes:
        return self.private.public_key().public_bytes_raw()

    def jwk(self) -> dict[str, str]:
        return {"kty": "OKP", "crv": "Ed25519", "x": to_base64url(self.public_bytes())}


@dataclass(frozen=True)
class Token:
    """An access token, the key that it is bound to, and its lifetime in seconds."""

    text: str = field(repr=False)
    key: Key
    expires_in: int

    def challenge_request(self) -> bytes:
        """Authentication Data that asks for a challenge (section 2.2.4.2.2)."""
        return prefixed(self.text.encode())

    def challenge_answer(self, broker_nonce: bytes, client_nonce: bytes) -> bytes:
        if len(broker_nonce) != NONCE_SIZE:
            raise ProtocolError(f"the broker's nonce has {len(broker_nonce)} bytes")
        return client_nonce + self.key.prove(broker_nonce + client_nonce)

    def exporter_data(self, exported: bytes) -> bytes:
        """Authentication Data with a proof over the TLS exporter (section 2.2.4.2.1)."""
        return prefixed(self.text.encode()) + self.key.prove(exported)

    def user_name(self) -> str:
        """The User Name of MQTT 3.1.1 (section 6.1)."""
        return METHOD + to_base64url(self.text.encode())


@dataclass(frozen=True)
class Hint:
    """Where a refused client can get a token (section 2.4.1)."""

    token_endpoint: str
    audience: str | None = None
    cnonce: str | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            members = json.loads(text)
        except ValueError as error:
            raise ProtocolError("the hint is not JSON") from error
        if not isinstance(members, dict) or not isinstance(members.get("AS"), str):
            raise ProtocolError("the hint names no authorization server")
        for name in ("audience", "cnonce"):
            if not isinstance(members.get(name, ""), str):
                raise ProtocolError(f"the hint's {name} is not a string")
        return cls(members["AS"], members.get("audience"), members.get("cnonce"))

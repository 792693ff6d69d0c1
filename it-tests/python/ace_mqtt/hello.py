"""The message that gives the relay a secret. See "Hello" in docs/reference/formats.md."""

import hashlib

from ace_mqtt import binary, hpke
from ace_mqtt.ace import Ed25519Key
from ace_mqtt.grant import Grant
from ace_mqtt.packets import prefixed

PROPERTY = "propolis-hello"
INFO = b"propolis hello v1"
SECRET_SIZE = 32


def make(grant: Grant, key: Ed25519Key, secret: bytes) -> bytes:
    aad = binary.header("H") + prefixed(grant.encoded)
    return binary.sign(aad + hpke.seal(grant.relay_key, INFO, aad, secret), key)


def key_id(hello: bytes) -> bytes:
    return hashlib.sha256(hello[: -binary.SIGNATURE_SIZE]).digest()[:16]

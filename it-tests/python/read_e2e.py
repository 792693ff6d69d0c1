"""Decrypts a captured exchange on end-to-end topics. See docs/reference/e2e-formats.md.

It prints `TOPIC ORIGIN SEQUENCE PAYLOAD` for each record that the subscriber was given a key for.
Replays, gaps and the age of a message are not judged.
"""

import argparse
import base64
import hashlib
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import InvalidSignature, InvalidTag
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from ace_mqtt import binary, envelope, hpke, topics
from ace_mqtt.binary import SIGNATURE_SIZE, Reader
from ace_mqtt.grant import Grant, Level, RuleKind
from ace_mqtt.packets import ProtocolError, prefixed

GRANT, CHAIN = 1, 2
OFFER_ENTRY = 1
UNSIGNED, SIGNED = 4, 5
LAST_STEP = 1023


@dataclass(frozen=True)
class Peer:
    name: str
    expires_at: int
    verify: Callable[[bytes, bytes], None]  # An object's bytes, and their peer signature.
    may_publish: Callable[[str], bool]


@dataclass(frozen=True)
class Offer:
    private_key: X25519PrivateKey
    client_id: bytes
    issued_at: int
    filters: list[str]


@dataclass(frozen=True)
class PayloadKey:
    publisher: Peer
    step: int
    secret: bytes = field(repr=False)
    run: bytes
    message_key: bytes


Judge = Callable[[int, bytes], Peer]
Keys = dict[tuple[str, str, bytes], PayloadKey]


def require(condition: bool, fault: str) -> None:
    if not condition:
        raise ProtocolError(fault)


def granted_peer(root_key: bytes, kind: int, value: bytes) -> Peer:
    require(kind == GRANT, "the credential is not a grant")
    grant = Grant.verify(value, root_key)

    def verify(unsigned: bytes, signature: bytes) -> None:
        require(len(signature) == SIGNATURE_SIZE, "the signature has another size")
        binary.verify(unsigned + signature, grant.public_key, "delivery")

    def may_publish(topic: str) -> bool:
        kinds = {kind for kind, _, each in grant.rules if topics.matches(each, topic)}
        return RuleKind.ALLOW_PUBLISH in kinds and RuleKind.DENY_PUBLISH not in kinds

    return Peer(grant.principal, grant.expires_at, verify, may_publish)


def certified_peer(ca: x509.Certificate, kind: int, value: bytes) -> Peer:
    """Takes a P-256 certificate that the CA has issued directly. Its holder may publish."""
    require(kind == CHAIN, "the credential is not a certificate")
    certificate = x509.load_der_x509_certificate(Reader(value, "chain").bytes16())
    certificate.verify_directly_issued_by(ca)
    key = certificate.public_key()
    if not isinstance(key, ec.EllipticCurvePublicKey) or key.curve.name != "secp256r1":
        raise ProtocolError("the certificate's key is not on P-256")
    (common_name,) = certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)

    def verify(unsigned: bytes, signature: bytes) -> None:
        require(len(signature) == 64, "the signature has another size")
        der = encode_dss_signature(int.from_bytes(signature[:32]), int.from_bytes(signature[32:]))
        key.verify(der, unsigned[:4] + hashlib.sha256(unsigned).digest(), ec.ECDSA(SHA256()))

    expires_at = int(certificate.not_valid_after_utc.timestamp() * 1000)
    return Peer(str(common_name.value), expires_at, verify, lambda _: True)


def read_offers(key_file: bytes) -> Iterator[tuple[bytes, Offer]]:
    """Yields each offer behind its hash."""
    file = Reader(key_file, "key file")
    file.header("F", 2)
    while len(file.rest) >= 4 + int.from_bytes(file.rest[:4]) + 8:
        entry = Reader(file.take(file.number(4)), "key file")
        entry.require(file.number(8) == zlib.crc32(entry.rest), "is damaged")
        if entry.number(1) != OFFER_ENTRY:
            continue
        private_key = X25519PrivateKey.from_private_bytes(entry.take(32))
        encoded = entry.bytes16()
        offer = Reader(encoded, "offer")
        offer.header("O")
        _kind, _credential = offer.number(1), offer.bytes16()
        client_id = offer.take(offer.number(1))
        _public_key, issued_at, _expires_at = offer.take(32), offer.number(8), offer.number(8)
        filters = [offer.text() for _ in range(offer.number(2))]
        offer_hash = hashlib.sha256(encoded[: -len(offer.rest)]).digest()
        yield offer_hash, Offer(private_key, client_id, issued_at, filters)


def open_delivery(data: bytes, offers: dict[bytes, Offer], judge: Judge, keys: Keys) -> None:
    reader = Reader(data, "delivery")
    reader.header("D")
    kind, credential = reader.number(1), reader.bytes16()
    recipient, offer = reader.take(reader.number(1)), offers.get(reader.take(32))
    if offer is None:
        return
    topic, message_key = reader.text(), reader.bytes16()
    aad = data[: -len(reader.rest)]
    enc, ciphertext = reader.take(32), reader.take(88)
    unsigned = data[: -len(reader.rest)]
    publisher = judge(kind, credential)
    publisher.verify(unsigned, reader.bytes16())
    reader.end()
    require(recipient == offer.client_id, "the delivery is for another client")
    require(any(topics.matches(each, topic) for each in offer.filters), "no offer has that topic")
    require(publisher.may_publish(topic), "the publisher has no right to the topic")
    require(offer.issued_at < publisher.expires_at, "the publisher's credential had expired")

    dh = offer.private_key.exchange(X25519PublicKey.from_public_bytes(enc))
    own = offer.private_key.public_key().public_bytes_raw()
    key, nonce = hpke.key_and_nonce(dh, enc, own, b"propolis delivery v1")
    plain = Reader(AESGCM(key).decrypt(nonce, ciphertext, aad), "delivery")
    chain, step, secret, run = plain.take(14), plain.number(2), plain.take(32), plain.take(16)
    # The earliest step opens all that a later one does.
    held = keys.get((publisher.name, topic, chain))
    if held is None or step < held.step:
        keys[publisher.name, topic, chain] = PayloadKey(publisher, step, secret, run, message_key)


def verify_record(topic: str, head: bytes, proof: Reader, message_key: bytes) -> None:
    siblings = [proof.take(32) for _ in range(len(proof.rest) // 32 - 2)]
    sides, _depth = proof.number(1), proof.number(1)
    node = hashlib.sha256(b"\0" + prefixed(topic.encode()) + head).digest()
    for level, sibling in enumerate(siblings):
        pair = sibling + node if sides >> level & 1 else node + sibling
        node = hashlib.sha256(b"\1" + pair).digest()
    signed = binary.header("E", envelope.VERSION) + node
    Ed25519PublicKey.from_public_bytes(message_key).verify(proof.rest, signed)


def open_record(data: bytes, topic: str, keys: Keys) -> str | None:
    reader = Reader(data, "record")
    require(reader.header("E", envelope.VERSION) == envelope.VERSION, "the record is too old")
    if reader.number(1) != Level.E2E:
        return None
    leg, chain, step = reader.number(1), reader.take(14), reader.number(2)
    salt, counter, flags = reader.take(16), reader.take(8), reader.number(1)
    origin, run, sequence = reader.name(), reader.take(16), reader.number(8)
    sent_at, _expires_at = reader.number(8), reader.number(8)
    held = keys.get((origin, topic, chain))
    if held is None or step < held.step:
        return None
    reader.require(
        step <= LAST_STEP and flags in (0, envelope.BODY_FOLLOWS), "has an unknown step or flag"
    )
    reader.require(leg == (SIGNED if held.message_key else UNSIGNED), "is in the other form")
    reader.require(run == held.run, "is of another run than its key")
    reader.require(sent_at < held.publisher.expires_at, "was sent under an expired credential")
    fields = data[: -len(reader.rest)]
    proof = Reader(b"", "record")
    if leg == SIGNED:
        size = 32 * data[-SIGNATURE_SIZE - 1] + 2 + SIGNATURE_SIZE
        reader.rest, proof.rest = reader.rest[:-size], reader.rest[-size:]
    ciphertext, body = envelope.split(reader, flags)
    if leg == SIGNED:
        verify_record(topic, fields + ciphertext, proof, held.message_key)

    secret = held.secret
    for _ in range(step - held.step):
        secret = HKDF(SHA256(), 32, chain, b"propolis ratchet v1").derive(secret)
    info = b"propolis signed v1" if leg == SIGNED else b"propolis direct v1"
    cipher = AESGCM(HKDF(SHA256(), 16, salt, info).derive(secret))
    plaintext = cipher.decrypt(bytes(4) + counter, ciphertext, fields + prefixed(topic.encode()))
    content = envelope.content_of(plaintext, body, envelope.VERSION)
    return f"{topic} {origin} {sequence} {content.payload.decode(errors='replace')}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("key_file", type=Path, help="the subscriber's key file")
    parser.add_argument("capture", type=Path, help="on each line: payload in hex, space, topic")
    trust = parser.add_mutually_exclusive_group(required=True)
    trust.add_argument("--root-key", help="the authorization server's, in base64url")
    trust.add_argument("--ca", type=Path, help="the PEM certificate of the peers' CA")
    arguments = parser.parse_args()
    judge: Judge
    if arguments.ca:
        judge = partial(certified_peer, x509.load_pem_x509_certificate(arguments.ca.read_bytes()))
    else:
        judge = partial(granted_peer, base64.urlsafe_b64decode(arguments.root_key + "="))

    offers = dict(read_offers(arguments.key_file.read_bytes()))
    keys: Keys = {}
    for line in arguments.capture.read_text(encoding="utf-8-sig").splitlines():
        payload, _, topic = line.partition(" ")
        data = bytes.fromhex(payload)
        if topic.startswith("propolis-e2e/keys/"):
            open_delivery(data, offers, judge, keys)
        elif data.startswith(b"PRE") and (text := open_record(data, topic, keys)):
            print(text)


if __name__ == "__main__":
    try:
        main()
    except (InvalidSignature, InvalidTag):
        sys.exit("read_e2e: a signature or a tag does not verify")
    except (ProtocolError, OSError, ValueError) as error:
        sys.exit(f"read_e2e: {error}")

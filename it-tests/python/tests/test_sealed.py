"""Sealed topics through the real relay, with `propolis pub` and `propolis sub` at the other end."""

import secrets
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

from ace_mqtt import authorization
from ace_mqtt.ace import Ed25519Key, from_base64url
from ace_mqtt.binary import MalformedError, NotAuthenticError
from ace_mqtt.client import Client, RefusedError
from ace_mqtt.content import Content
from ace_mqtt.envelope import Envelope, Flags
from ace_mqtt.grant import key_claim
from ace_mqtt.packets import PAYLOAD_FORMAT_INVALID, Kind, ProtocolError
from ace_mqtt.sealed import Session, UnprotectedError
from stack import Account, Stack, refused

PROPOLIS = Path(__file__).parents[3] / "propolis"
PATIENCE = 60


@dataclass(frozen=True)
class Peer:
    client: Client
    session: Session

    def publish(self, topic: str, content: Content, *, retain: bool = False) -> None:
        self.client.publish(topic, self.session.seal(topic, content, retain=retain), retain=retain)

    def receive(self) -> tuple[Envelope, Content]:
        return self.session.open(*self.client.receive())


@dataclass(frozen=True)
class Ward:
    """A sealed subtree. Each of its accounts has both rights to all of it."""

    stack: Stack
    name: str

    def topic(self, leaf: str) -> str:
        return f"{self.name}/{leaf}"

    def account(self) -> Account:
        return self.stack.register([self.topic("#")], [self.topic("#")])

    def join(self, *filters: str) -> Peer:
        account, key = self.account(), Ed25519Key()
        token, grant = account.tokens.request_with_grant(key, root_key(self.stack))
        session = Session(grant, key, accept_development_tee=True)
        client = self.stack.open()
        client.connect(account.name, token, user_properties=session.connect_properties())
        if filters:
            assert client.subscribe(*filters) == [1] * len(filters)
        return Peer(client, session)


@pytest.fixture
def ward(stack: Stack) -> Ward:
    ward = Ward(stack, f"py{secrets.token_hex(8)}")
    stack.admin("PUT", "/protections", {"filter": ward.topic("#"), "level": "sealed"})
    return ward


def root_key(stack: Stack) -> bytes:
    return from_base64url(stack.admin("GET", "/root", None)["root_key"])


def command(stack: Stack, account: Account, folder: Path, *arguments: str) -> list[str]:
    """The `propolis` command with these arguments, for the account."""
    settings = {
        "broker.host": stack.host,
        "broker.port": stack.port,
        "as.url": stack.as_url,
        "ca.file": stack.ca_file,
        "audience": stack.audience,
        "client.id": account.name,
        "client.secret": account.tokens.secret,
        "tee.accept-development": "true",
    }
    config = folder / "client.properties"
    config.touch(0o600)
    config.write_text("".join(f"{k}={v}\n" for k, v in settings.items()), encoding="utf-8")
    return [str(PROPOLIS), *arguments, "-q", "1", "--config", str(config)]


def flipped(data: bytes, bit: int) -> bytes:
    return (int.from_bytes(data) ^ 1 << bit).to_bytes(len(data))


def test_opens_what_propolis_pub_sent(stack: Stack, ward: Ward, tmp_path: Path) -> None:
    topic, sender = ward.topic("größe"), ward.account()
    payloads = [b"72 bpm", b"", b"\x00\xff binary"]
    pub = command(stack, sender, tmp_path, "pub", "-t", topic, "-r", "-l")
    with subprocess.Popen(pub, stdin=subprocess.PIPE, bufsize=0) as process:
        assert process.stdin is not None
        process.stdin.write(b"started\n")
        # On a busy machine the JVM's start outlasts a short token, so another client waits for it.
        with suppress(RefusedError):
            ward.join(topic).receive()
        live = ward.join(topic)
        assert live.receive()[1] == Content(b"started")
        process.communicate(b"".join(each + b"\n" for each in payloads), PATIENCE)

    assert process.returncode == 0
    fields, contents = zip(*(live.receive() for _ in payloads), strict=True)
    assert list(contents) == [Content(each) for each in payloads]
    assert {(each.origin, each.key_id) for each in fields} == {(sender.name, live.session.key_id)}
    assert [each.sequence for each in fields] == [2, 3, 4]
    assert [each.flags for each in fields] == [
        Flags.RETAIN,
        Flags.RETAIN | Flags.EMPTY_PAYLOAD,
        Flags.RETAIN,
    ]

    retained, content = ward.join(topic).receive()
    assert (retained.origin, retained.sequence, content) == (sender.name, 4, contents[-1])


def test_propolis_sub_prints_what_python_sealed(stack: Stack, ward: Ward, tmp_path: Path) -> None:
    topic = ward.topic("größe")
    sub = command(
        stack, ward.account(), tmp_path, "sub", "-t", topic, "-v", "-C", "3", "-W", str(PATIENCE)
    )
    with subprocess.Popen(sub, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stderr is not None
        assert f"subscribed to {topic}\n".encode() in process.stderr
        sender = ward.join()
        sender.publish(topic, Content(b"72 bpm", "text/plain", "reply", b"\x01", [("lead", "II")]))
        sender.publish(topic, Content(b""))
        sender.publish(topic, Content(b"73 bpm"), retain=True)
        printed, events = process.communicate()

    assert printed.decode() == f"{topic} 72 bpm\n{topic} (null)\n{topic} 73 bpm\n"
    assert (process.returncode, events) == (0, b"")


def test_properties_and_a_large_payload_cross_the_relay(ward: Ward) -> None:
    topic = ward.topic("ecg")
    receiver, sender = ward.join(topic), ward.join()
    pairs = [("lead", "II"), ("lead", "V₁"), ("", "")]
    sent = Content(secrets.token_bytes(1 << 20), "audio/basic", "reply", b"\x00\xff", pairs)

    sender.publish(topic, sent)

    fields, content = receiver.receive()
    assert (fields.origin, content) == (sender.session.grant.principal, sent)


def test_empty_retained_payload_clears_the_topic(ward: Ward) -> None:
    cleared, kept = ward.topic("cleared"), ward.topic("kept")
    sender = ward.join()
    sender.publish(cleared, Content(b"old"), retain=True)
    sender.publish(kept, Content(b"kept"), retain=True)
    sender.publish(cleared, Content(b""), retain=True)

    receiver = ward.join(cleared)
    receiver.client.subscribe(kept)

    assert receiver.receive()[1] == Content(b"kept")


def test_delivery_opens_only_unaltered_on_its_topic_and_for_its_subscriber(ward: Ward) -> None:
    topic = ward.topic("ecg")
    receiver, sender = ward.join(topic), ward.join()
    sender.publish(topic, Content(b"72 bpm"))
    _, delivered = receiver.client.receive()

    assert b"72 bpm" not in delivered
    assert receiver.session.open(topic, delivered)[1] == Content(b"72 bpm")
    for bit in range(8 * len(delivered)):
        with pytest.raises((MalformedError, NotAuthenticError)):
            receiver.session.open(topic, flipped(delivered, bit))
    with pytest.raises(NotAuthenticError):
        receiver.session.open(ward.topic("other"), delivered)
    with pytest.raises(NotAuthenticError):
        sender.session.open(topic, delivered)


def test_relay_refuses_a_flipped_bit_and_another_topic(ward: Ward) -> None:
    topic, sender = ward.topic("ecg"), ward.join()
    sealed = sender.session.seal(topic, Content(b"72 bpm"))

    with refused(Kind.PUBACK, PAYLOAD_FORMAT_INVALID):
        sender.client.publish(topic, flipped(sealed, 0))
    with refused(Kind.PUBACK, PAYLOAD_FORMAT_INVALID):
        sender.client.publish(ward.topic("other"), sealed)
    sender.client.publish(topic, sealed)


def test_grant_under_another_root_key_is_refused(account: Account) -> None:
    with pytest.raises(NotAuthenticError):
        account.tokens.request_with_grant(Ed25519Key(), Ed25519Key().public_bytes())


def test_grant_for_another_key_is_refused(
    account: Account, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(authorization, "key_claim", lambda name, _: key_claim(name, Ed25519Key()))

    with pytest.raises(ProtocolError, match="another client, key or broker"):
        account.tokens.request_with_grant(Ed25519Key())


def test_development_tee_needs_consent(account: Account) -> None:
    key = Ed25519Key()
    _, grant = account.tokens.request_with_grant(key)

    with pytest.raises(UnprotectedError, match="development TEE"):
        Session(grant, key)

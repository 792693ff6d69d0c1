"""A client's side of Propolis's sealed topics, for the life of one grant."""

import itertools
import secrets
import time
from collections import Counter

from ace_mqtt import ace, envelope, hello
from ace_mqtt.ace import Ed25519Key
from ace_mqtt.content import Content
from ace_mqtt.envelope import Envelope, Flags, Leg
from ace_mqtt.grant import Grant, Level, Tee


class UnprotectedError(Exception):
    """The grant does not give the protection that the caller asks for."""


class Session:
    """A secret shared with the relay. Make it as soon as the grant arrives, which sets its clock.

    It does no I/O: `Client` carries the hello and the envelopes.
    """

    def __init__(
        self, grant: Grant, key: Ed25519Key, *, accept_development_tee: bool = False
    ) -> None:
        if grant.tee is Tee.NONE:
            raise UnprotectedError("the broker has no enrolled relay")
        if grant.tee is not Tee.OPTEE and not accept_development_tee:
            raise UnprotectedError(f"the relay runs in a development TEE: {grant.tee.name}")
        self.grant = grant
        self._started = time.monotonic()
        self._secret = secrets.token_bytes(hello.SECRET_SIZE)
        self._hello = hello.make(grant, key, self._secret)
        self.key_id = hello.key_id(self._hello)
        self._salt = secrets.token_bytes(16)
        self._counter = itertools.count()
        self._run = secrets.token_bytes(16)
        self._sequences: Counter[str] = Counter()

    def connect_properties(self) -> list[tuple[str, str]]:
        """The User Properties for CONNECT."""
        return [
            (hello.PROPERTY, ace.to_base64url(self._hello)),
            ("propolis-envelopes", str(envelope.VERSION)),
        ]

    def seal(self, topic: str, content: Content, *, retain: bool = False) -> bytes:
        """Returns an up envelope. Publish it with the same topic and `retain`."""
        if self.grant.level(topic) is not Level.SEALED:
            raise UnprotectedError(f"the grant does not mark {topic} as sealed")
        flags = Flags.RETAIN if retain else Flags(0)
        if retain and not content.payload:
            flags |= Flags.EMPTY_PAYLOAD
        fields = Envelope(
            Leg.UP,
            self.key_id,
            self._salt,
            next(self._counter),
            flags,
            self.grant.principal,
            self._run,
            sequence=self._sequences[topic] + 1,
            sent_at=self.grant.issued_at + int((time.monotonic() - self._started) * 1000),
        )
        sealed = envelope.seal(fields, self._secret, topic, content)
        # Content that is too large must not leave a gap in the sequence.
        self._sequences[topic] += 1
        return sealed

    def open(self, topic: str, payload: bytes) -> tuple[Envelope, Content]:
        """Opens a down envelope. Anything else, plaintext included, is a `ProtocolError`."""
        return envelope.unseal(payload, Leg.DOWN, self._secret, topic)

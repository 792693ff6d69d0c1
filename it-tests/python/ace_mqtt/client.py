"""An MQTT client that authenticates as RFC 9431 says."""

import secrets
from collections import deque
from collections.abc import Sequence
from enum import Enum
from typing import Self

from ace_mqtt import ace, packets
from ace_mqtt.ace import Hint, Token
from ace_mqtt.packets import Kind, Packet, ProtocolError, Version
from ace_mqtt.tls import Connection


class Proof(Enum):
    EXPORTER = "exporter"
    CHALLENGE = "challenge"


class RefusedError(Exception):
    """The broker sent a DISCONNECT, or an acknowledgement that reports a failure."""

    def __init__(self, packet: Packet) -> None:
        super().__init__(f"{packet.kind.name} {packet.reason:#04x} {packet.reason_string}".strip())
        self.packet = packet

    def hint(self) -> Hint | None:
        text = dict(self.packet.user_properties).get(ace.HINT_PROPERTY)
        return None if text is None else Hint.parse(text)


class Client:
    """One MQTT connection. It owns the TLS connection, and closes it at the end of a `with`."""

    def __init__(self, connection: Connection, version: Version = Version.V5) -> None:
        self.connection = connection
        self._version = version
        self._packet_id = 0
        self._inbox: deque[Packet] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def exported(self) -> bytes:
        """The value that an exporter proof covers on this connection."""
        return self.connection.export(ace.EXPORTER_LABEL, ace.EXPORTER_SIZE, b"")

    def connect(
        self,
        client_id: str,
        token: Token,
        proof: Proof = Proof.EXPORTER,
        *,
        clean: bool = True,
        user_properties: Sequence[tuple[str, str]] = (),
    ) -> bool:
        """Connects, and returns whether the broker has resumed a session."""
        login, properties = None, b""
        if self._version is Version.V3_1_1:
            if proof is Proof.CHALLENGE:
                raise ValueError("MQTT 3.1.1 has no challenge")
            if user_properties:
                raise ValueError("MQTT 3.1.1 has no User Properties")
            login = (token.user_name(), token.key.prove(self.exported()))
        elif proof is Proof.EXPORTER:
            properties = packets.authentication(ace.METHOD, token.exporter_data(self.exported()))
        else:
            properties = packets.authentication(ace.METHOD, token.challenge_request())
        properties += b"".join(packets.user_property(*each) for each in user_properties)
        self.connection.send(
            packets.connect(
                self._version, client_id, clean=clean, properties=properties, login=login
            )
        )
        if proof is Proof.CHALLENGE:
            self._answer_challenge(token)
        connack = self.expect(Kind.CONNACK)
        if self._version is Version.V5 and connack.method != ace.METHOD:
            raise ProtocolError("the CONNACK does not repeat the Authentication Method")
        return connack.session_present

    def connect_without_credentials(self, client_id: str) -> None:
        """Connects to upload a token, or after TLS has proved a token's key (section 2.2.3)."""
        self.connection.send(packets.connect(self._version, client_id))
        self.expect(Kind.CONNACK)

    def connect_after_upload(self, client_id: str, token: Token) -> None:
        """Leaves the token out, and answers the challenge for it (section 2.2.4.2.2)."""
        if self._version is not Version.V5:
            raise ValueError("MQTT 3.1.1 has no challenge")
        properties = packets.authentication(ace.METHOD)
        self.connection.send(packets.connect(self._version, client_id, properties=properties))
        self._answer_challenge(token)
        self.expect(Kind.CONNACK)

    def discover(self, client_id: str) -> Hint | None:
        """Sends a CONNECT without a token, and returns the hint in its refusal (section 2.4.1)."""
        if self._version is not Version.V5:
            raise ValueError("MQTT 3.1.1 has no discovery")
        properties = packets.authentication(ace.METHOD)
        self.connection.send(packets.connect(self._version, client_id, properties=properties))
        try:
            self.expect(Kind.CONNACK)
        except RefusedError as refusal:
            return refusal.hint()
        raise ProtocolError("the broker accepted the method ace without a token")

    def reauthenticate(self, token: Token) -> None:
        """Replaces the connection's token, always by a challenge (section 4)."""
        if self._version is not Version.V5:
            raise ValueError("MQTT 3.1.1 has no re-authentication")
        self.send_auth(packets.REAUTHENTICATE, token.challenge_request())
        self._answer_challenge(token)
        self.expect_auth(packets.SUCCESS)

    def subscribe(self, *filters: str) -> list[int]:
        """Subscribes at QoS 1, and returns the broker's code for each filter."""
        packet_id = self._next_packet_id()
        self.connection.send(packets.subscribe(self._version, packet_id, filters))
        return list(self._expect_acknowledgement(Kind.SUBACK, packet_id).payload)

    def publish(self, topic: str, payload: bytes, *, qos: int = 1, retain: bool = False) -> None:
        """Publishes, and waits for the answers that the QoS has."""
        packet_id = self._next_packet_id()
        self.connection.send(
            packets.publish(self._version, packet_id, topic, payload, qos, retain=retain)
        )
        if qos == 1:
            self._expect_acknowledgement(Kind.PUBACK, packet_id)
        elif qos == 2:
            self._expect_acknowledgement(Kind.PUBREC, packet_id)
            self.connection.send(packets.pubrel(packet_id))
            self._expect_acknowledgement(Kind.PUBCOMP, packet_id)

    def upload(self, token: Token, *, qos: int = 1) -> None:
        """Leaves a token with the broker for a later connection (section 2.2.2)."""
        self.publish(ace.AUTHZ_INFO, token.text.encode(), qos=qos)

    def receive(self) -> tuple[str, bytes]:
        """Returns the topic and payload of the next message."""
        packet = self._inbox.popleft() if self._inbox else self.expect(Kind.PUBLISH)
        if packet.packet_id:
            self.connection.send(packets.puback(packet.packet_id))
        return packet.topic, packet.payload

    def disconnect(self) -> None:
        self.connection.send(packets.disconnect())
        self.connection.close()

    def send_auth(self, reason: int, data: bytes) -> None:
        self.connection.send(packets.auth(reason, packets.authentication(ace.METHOD, data)))

    def expect_auth(self, reason: int) -> bytes:
        """Returns the Authentication Data of the next AUTH, which must have this reason."""
        packet = self.expect(Kind.AUTH)
        if (packet.reason, packet.method) != (reason, ace.METHOD):
            raise ProtocolError(f"unexpected AUTH {packet.reason:#04x}, method {packet.method}")
        return packet.data

    def expect(self, kind: Kind) -> Packet:
        """Returns the next packet, which must be of this kind. Messages wait for `receive`."""
        while True:
            packet = packets.read(self._version, self.connection.take)
            if (
                packet.kind is Kind.DISCONNECT
                or packet.reason >= 0x80
                or (packet.kind is Kind.CONNACK and packet.reason != packets.SUCCESS)
            ):
                raise RefusedError(packet)
            if packet.kind is kind:
                return packet
            if packet.kind is not Kind.PUBLISH or kind is Kind.CONNACK:
                raise ProtocolError(f"expected {kind.name}, got {packet.kind.name}")
            self._inbox.append(packet)

    def _answer_challenge(self, token: Token) -> None:
        broker_nonce = self.expect_auth(packets.CONTINUE_AUTHENTICATION)
        answer = token.challenge_answer(broker_nonce, secrets.token_bytes(ace.NONCE_SIZE))
        self.send_auth(packets.CONTINUE_AUTHENTICATION, answer)

    def _expect_acknowledgement(self, kind: Kind, packet_id: int) -> Packet:
        packet = self.expect(kind)
        if packet.packet_id != packet_id:
            raise ProtocolError(f"{kind.name} for packet {packet.packet_id}, not {packet_id}")
        return packet

    def _next_packet_id(self) -> int:
        self._packet_id = self._packet_id % 0xFFFF + 1
        return self._packet_id

"""The part of the MQTT 5 and 3.1.1 wire formats that the client needs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum


class ProtocolError(Exception):
    """The peer broke a rule of MQTT, TLS or ACE."""


class Version(IntEnum):
    V3_1_1 = 4
    V5 = 5


class Kind(IntEnum):
    CONNECT = 1
    CONNACK = 2
    PUBLISH = 3
    PUBACK = 4
    PUBREC = 5
    PUBREL = 6
    PUBCOMP = 7
    SUBSCRIBE = 8
    SUBACK = 9
    DISCONNECT = 14
    AUTH = 15


SUCCESS = 0x00
CONTINUE_AUTHENTICATION = 0x18
REAUTHENTICATE = 0x19
NOT_AUTHORIZED = 0x87
PAYLOAD_FORMAT_INVALID = 0x99

_PUBLISH_ANSWERS = (Kind.PUBACK, Kind.PUBREC, Kind.PUBCOMP)

_METHOD = 0x15
_DATA = 0x16
_REASON_STRING = 0x1F
_USER_PROPERTY = 0x26
_SUBSCRIPTION_IDENTIFIER = 0x0B
_OTHER_PREFIXED = {0x03, 0x08, 0x09, 0x12, 0x1A, 0x1C}
_OTHER_SIZES = {
    **dict.fromkeys((0x01, 0x17, 0x19, 0x24, 0x25, 0x28, 0x29, 0x2A), 1),
    **dict.fromkeys((0x13, 0x21, 0x22, 0x23), 2),
    **dict.fromkeys((0x02, 0x11, 0x18, 0x27), 4),
}


@dataclass
class Packet:
    """A packet from the broker. What its kind or version lacks keeps the default."""

    kind: Kind
    reason: int = SUCCESS
    reason_string: str = ""
    session_present: bool = False
    packet_id: int = 0
    topic: str = ""
    payload: bytes = b""
    method: str | None = None
    data: bytes = field(default=b"", repr=False)
    user_properties: list[tuple[str, str]] = field(default_factory=list)


def prefixed(data: bytes) -> bytes:
    if len(data) > 0xFFFF:
        raise ValueError(f"{len(data)} bytes do not fit an MQTT field")
    return len(data).to_bytes(2) + data


def authentication(method: str, data: bytes | None = None) -> bytes:
    """The Authentication Method and Authentication Data properties."""
    properties = bytes([_METHOD]) + prefixed(method.encode())
    return properties if data is None else properties + bytes([_DATA]) + prefixed(data)


def user_property(name: str, value: str) -> bytes:
    return bytes([_USER_PROPERTY]) + prefixed(name.encode()) + prefixed(value.encode())


def connect(
    version: Version,
    client_id: str,
    *,
    clean: bool = True,
    properties: bytes = b"",
    login: tuple[str, bytes] | None = None,
) -> bytes:
    """A CONNECT without a Will or a keep-alive. `login` is the User Name and the Password."""
    flags = (0x02 if clean else 0) | (0xC0 if login else 0)
    body = prefixed(b"MQTT") + bytes([version, flags, 0, 0]) + _properties(version, properties)
    body += prefixed(client_id.encode())
    if login:
        body += prefixed(login[0].encode()) + prefixed(login[1])
    return _frame(Kind.CONNECT, body)


def auth(reason: int, properties: bytes) -> bytes:
    return _frame(Kind.AUTH, bytes([reason]) + _properties(Version.V5, properties))


def publish(
    version: Version, packet_id: int, topic: str, payload: bytes, qos: int, *, retain: bool = False
) -> bytes:
    header = prefixed(topic.encode()) + (packet_id.to_bytes(2) if qos else b"")
    return _frame(Kind.PUBLISH, header + _properties(version) + payload, qos << 1 | retain)


def pubrel(packet_id: int) -> bytes:
    return _frame(Kind.PUBREL, packet_id.to_bytes(2), 0x02)


def puback(packet_id: int) -> bytes:
    return _frame(Kind.PUBACK, packet_id.to_bytes(2))


def subscribe(version: Version, packet_id: int, filters: tuple[str, ...]) -> bytes:
    """A SUBSCRIBE at QoS 1."""
    requests = b"".join(prefixed(each.encode()) + b"\x01" for each in filters)
    return _frame(Kind.SUBSCRIBE, packet_id.to_bytes(2) + _properties(version) + requests, 0x02)


def disconnect() -> bytes:
    return _frame(Kind.DISCONNECT, b"")


def read(version: Version, take: Callable[[int], bytes]) -> Packet:
    """Reads one packet. `take` returns exactly as many bytes as it is asked for."""
    first = take(1)[0]
    body = _Reader(take(_read_varint(take)))
    kind = first >> 4
    if kind == Kind.CONNACK:
        packet = Packet(Kind.CONNACK, session_present=bool(body.number(1) & 1))
        packet.reason = body.number(1)
    elif kind == Kind.PUBLISH:
        packet = Packet(Kind.PUBLISH, topic=body.text())
        packet.packet_id = body.number(2) if first & 0x06 else 0
    elif kind in (*_PUBLISH_ANSWERS, Kind.SUBACK):
        packet = Packet(Kind(kind), packet_id=body.number(2))
    elif kind in (Kind.DISCONNECT, Kind.AUTH) and version is Version.V5:
        packet = Packet(Kind(kind))
    else:
        raise ProtocolError(f"unexpected packet type {kind}")

    if version is Version.V5:
        if kind in (*_PUBLISH_ANSWERS, Kind.DISCONNECT, Kind.AUTH) and body.rest:
            packet.reason = body.number(1)
        if body.rest:
            _read_properties(_Reader(body.take(_read_varint(body.take))), packet)
    if body.rest and kind not in (Kind.PUBLISH, Kind.SUBACK):
        raise ProtocolError(f"{packet.kind.name} has bytes left over")
    packet.payload = body.rest
    return packet


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.rest = data

    def take(self, size: int) -> bytes:
        if size > len(self.rest):
            raise ProtocolError("a packet is cut short")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size))

    def binary(self) -> bytes:
        return self.take(self.number(2))

    def text(self) -> str:
        try:
            return self.binary().decode()
        except UnicodeDecodeError as error:
            raise ProtocolError("a string is not UTF-8") from error


def _read_properties(reader: _Reader, packet: Packet) -> None:
    while reader.rest:
        identifier = reader.number(1)
        if identifier == _METHOD:
            packet.method = reader.text()
        elif identifier == _DATA:
            packet.data = reader.binary()
        elif identifier == _REASON_STRING:
            packet.reason_string = reader.text()
        elif identifier == _USER_PROPERTY:
            packet.user_properties.append((reader.text(), reader.text()))
        elif identifier == _SUBSCRIPTION_IDENTIFIER:
            _read_varint(reader.take)
        elif identifier in _OTHER_PREFIXED:
            reader.binary()
        elif identifier in _OTHER_SIZES:
            reader.take(_OTHER_SIZES[identifier])
        else:
            raise ProtocolError(f"unknown property {identifier:#04x}")


def _read_varint(take: Callable[[int], bytes]) -> int:
    value = 0
    for shift in (0, 7, 14, 21):
        byte = take(1)[0]
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value
    raise ProtocolError("a Variable Byte Integer has more than four bytes")


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)


def _properties(version: Version, properties: bytes = b"") -> bytes:
    return _varint(len(properties)) + properties if version is Version.V5 else b""


def _frame(kind: Kind, body: bytes, flags: int = 0) -> bytes:
    return bytes([kind << 4 | flags]) + _varint(len(body)) + body

"""What an envelope hides: MQTT properties and a payload.

See "Envelope" in docs/reference/formats.md.
"""

from dataclasses import dataclass, field
from typing import Self

from ace_mqtt.binary import Reader
from ace_mqtt.packets import prefixed, user_property

MAX_PROPERTIES = 16_384
MAX_PAYLOAD = 240 << 20

_SMALL_PAYLOAD = 64
_PAYLOAD_FORMAT = 0x01
_CONTENT_TYPE = 0x03
_RESPONSE_TOPIC = 0x08
_CORRELATION_DATA = 0x09
_USER_PROPERTY = 0x26


@dataclass(frozen=True, repr=False)
class Content:
    payload: bytes
    content_type: str | None = None
    response_topic: str | None = None
    correlation_data: bytes | None = None
    user_properties: list[tuple[str, str]] = field(default_factory=list)
    utf8_payload: bool = False

    def encode(self) -> bytes:
        properties = bytes([_PAYLOAD_FORMAT, 1]) if self.utf8_payload else b""
        if self.content_type is not None:
            properties += bytes([_CONTENT_TYPE]) + prefixed(self.content_type.encode())
        if self.response_topic is not None:
            properties += bytes([_RESPONSE_TOPIC]) + prefixed(self.response_topic.encode())
        if self.correlation_data is not None:
            properties += bytes([_CORRELATION_DATA]) + prefixed(self.correlation_data)
        properties += b"".join(user_property(*each) for each in self.user_properties)
        if len(properties) > MAX_PROPERTIES:
            raise ValueError(f"sealed properties have at most {MAX_PROPERTIES} bytes")
        if len(self.payload) > MAX_PAYLOAD:
            raise ValueError(f"a sealed payload has at most {MAX_PAYLOAD} bytes")
        encoded = prefixed(properties) + len(self.payload).to_bytes(4) + self.payload
        return encoded.ljust(
            _padme(len(encoded) + max(0, _SMALL_PAYLOAD - len(self.payload))), b"\0"
        )

    @classmethod
    def decode(cls, data: bytes, version: int = 2) -> Self:
        whole = Reader(data, "content")
        reader = Reader(whole.bytes16(), "content")
        whole.require(len(reader.rest) <= MAX_PROPERTIES, "has too many bytes of properties")
        payload = whole.rest if version == 1 else whole.take(whole.number(4))
        whole.require(len(payload) <= MAX_PAYLOAD, "has too long a payload")
        content_type = response_topic = correlation_data = None
        user_properties = []
        utf8_payload = False
        while reader.rest:
            identifier = reader.number(1)
            if identifier == _PAYLOAD_FORMAT and not utf8_payload:
                utf8_payload = True
                reader.require(reader.number(1) == 1, "has a Payload Format Indicator other than 1")
            elif identifier == _CONTENT_TYPE and content_type is None:
                content_type = reader.text()
            elif identifier == _RESPONSE_TOPIC and response_topic is None:
                response_topic = reader.text()
            elif identifier == _CORRELATION_DATA and correlation_data is None:
                correlation_data = reader.bytes16()
            else:
                reader.require(identifier == _USER_PROPERTY, "has an unknown or repeated property")
                user_properties.append((reader.text(), reader.text()))
        return cls(
            payload, content_type, response_topic, correlation_data, user_properties, utf8_payload
        )


def _padme(size: int) -> int:
    exponent = size.bit_length() - 1
    mask = (1 << (exponent - exponent.bit_length())) - 1
    return (size + mask) & ~mask

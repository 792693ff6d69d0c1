"""Unmodified paho-mqtt, on the routes for stock clients. The blocks come from the manual."""

import re
import ssl
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest
from paho.mqtt import client as mqtt
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from stack import Account, Stack

MANUAL = Path(__file__).parents[3] / "docs" / "clients-and-queries" / "stock-clients.md"
CERTIFICATE, PSK = "paho with a certificate", "paho with a pre-shared key"
HAS_PSK = sys.version_info >= (3, 13)


class Script:
    """A user's script, made of the manual's blocks."""

    def __init__(self) -> None:
        self.names: dict[str, Any] = {}
        self.run("Ask for tokens in Python")

    def run(self, heading: str) -> None:
        exec(block("python", heading), self.names)

    def follow(self, route: str) -> None:
        if route == CERTIFICATE:
            new_certificate()
        self.run(route)


class Session:
    """A paho client with the script's credentials, and what the broker has told it."""

    def __init__(self, script: Script) -> None:
        names = script.names
        self.events: dict[str, Any] = {}
        self.client = mqtt.Client(
            CallbackAPIVersion.VERSION2, f"{names['NAME']}:session", protocol=names["protocol"]
        )
        self.client.on_connect = self._note("connack", 1)
        self.client.on_subscribe = self._note("suback", 1)
        self.client.on_publish = self._note("puback", 1)
        self.client.on_message = self._note("message", 0)
        self.client.on_disconnect = self._note("closed", 1)
        self.client.tls_set_context(names["tls"])
        if names["auth"]:
            self.client.username_pw_set(**names["auth"])
        self.client.connect(names["broker"]["hostname"], names["broker"]["port"])

    def wait(self, event: str) -> Any:
        """Returns the event's reason code or message, or None if the connection ends first."""
        while event not in self.events and "closed" not in self.events:
            self.client.loop()
        return self.events.pop(event, None)

    def _note(self, event: str, position: int) -> Callable[..., None]:
        # A reference cycle through `self` would keep paho from closing its wake-up sockets.
        events = self.events

        def callback(_client: object, _userdata: object, *arguments: object) -> None:
            events[event] = arguments[position]

        return callback


@pytest.fixture(params=["5", "311"])
def script(
    request: pytest.FixtureRequest,
    stack: Stack,
    account: Account,
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
) -> Script:
    monkeypatch.chdir(tmp_path)
    for name, value in {
        "D": stack.folder,
        "AS": stack.as_url,
        "CA": stack.ca_file,
        "HOST": stack.host,
        "PORT": stack.stock_port,
        "NAME": account.name,
        "SECRET": account.tokens.secret,
        "TOPIC": account.topic("a"),
        "MQTT": request.param,
        "no_proxy": stack.host,
    }.items():
        monkeypatch.setenv(name, str(value))
    return Script()


@pytest.fixture(params=[CERTIFICATE, PSK] if HAS_PSK else [CERTIFICATE])
def route(request: pytest.FixtureRequest) -> str:
    return str(request.param)


def test_messages_flow_on_plain_topics(
    script: Script, route: str, capsys: pytest.CaptureFixture[str]
) -> None:
    script.follow(route)

    script.run("Publish and subscribe with paho")

    assert capsys.readouterr().out == "hello\n"


@pytest.mark.parametrize("has_certificate", [True, False])
def test_token_is_refused_with_another_certificate_or_with_none(
    stack: Stack, script: Script, has_certificate: bool
) -> None:
    script.follow(CERTIFICATE)
    with session(script) as paho:
        assert paho.wait("connack") == "Success"
    script.names["tls"] = ssl.create_default_context(cafile=stack.ca_file)
    if has_certificate:
        new_certificate()
        script.names["tls"].load_cert_chain("device.pem", "device-key.pem")

    with session(script) as paho:
        assert paho.wait("connack") == "Not authorized"


if HAS_PSK:

    @pytest.mark.parametrize(
        ("name", "value", "error"),
        [("key", bytes(32), "DECRYPT_ERROR"), ("identity", "stranger", "VERIFY_FAILED")],
        ids=["wrong key", "unknown identity"],
    )
    def test_wrong_key_or_unknown_identity_fails_the_handshake(
        script: Script, name: str, value: object, error: str
    ) -> None:
        script.follow(PSK)
        script.names[name] = value

        assert error in handshake_failure(script)


def test_sealed_topics_can_be_neither_written_nor_read(
    stack: Stack, account: Account, script: Script, route: str
) -> None:
    sealed = account.topic("sealed")
    stack.admin("PUT", "/protections", {"filter": sealed, "level": "sealed"})
    script.follow(route)

    with session(script) as paho:
        assert paho.wait("connack") == "Success"
        paho.client.subscribe([(account.topic("a"), 1), (sealed, 1)])
        assert [code.is_failure for code in paho.wait("suback")] == [False, True]

        paho.client.publish(sealed, "plaintext", qos=1)
        answer: ReasonCode | None = paho.wait("puback")

    if script.names["protocol"] == mqtt.MQTTv5:
        assert answer == "Payload format invalid"
    else:
        assert answer is None


def test_revoked_device_is_disconnected_and_stays_out(
    stack: Stack, account: Account, script: Script, route: str
) -> None:
    script.follow(route)
    with session(script) as paho:
        assert paho.wait("connack") == "Success"

        stack.revoke(account)

        reason = paho.wait("closed")
    if script.names["protocol"] == mqtt.MQTTv5:
        assert reason == "Not authorized"
    if route == PSK:
        assert "VERIFY_FAILED" in handshake_failure(script)
    else:
        with session(script) as paho:
            assert paho.wait("connack") == "Not authorized"


@contextmanager
def session(script: Script) -> Iterator[Session]:
    paho = Session(script)
    try:
        yield paho
    finally:
        paho.client.disconnect()


def handshake_failure(script: Script) -> str:
    # paho does not close the socket of a failed handshake.
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        try:
            Session(script)
        except ssl.SSLError as error:
            return str(error)
    pytest.fail("the handshake succeeded")


def new_certificate() -> None:
    commands = block("sh", "Get a device certificate")
    subprocess.run(["bash", "-ec", commands], check=True, capture_output=True)


def block(language: str, heading: str) -> str:
    pattern = rf"# {re.escape(heading)}\n.*?```{language}\n(.*?)```"
    found = re.search(pattern, MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    assert found, f"no {language} block under {heading!r}"
    return found[1]

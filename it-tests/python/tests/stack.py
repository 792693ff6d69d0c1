"""The stack under test, and the assertions that several test modules share."""

import json
import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pytest

from ace_mqtt.ace import Ed25519Key, Scope, Token
from ace_mqtt.authorization import TokenSource, send_json
from ace_mqtt.client import Client, RefusedError
from ace_mqtt.packets import NOT_AUTHORIZED, Kind, Version
from ace_mqtt.tls import ClosedError, Connection, PreSharedKey, TlsVersion


@dataclass(frozen=True)
class Account:
    """A registered client. Its name is also its Client Identifier."""

    tokens: TokenSource

    @property
    def name(self) -> str:
        return self.tokens.name

    def topic(self, leaf: str) -> str:
        return f"{self.name}/{leaf}"

    def token(self, algorithm: str = "HS256", scope: Scope | None = None) -> Token:
        return self.tokens.request({"HS256": None, "Ed25519": Ed25519Key()}[algorithm], scope)


@dataclass(frozen=True)
class FixedProof:
    """Stands in for a key, and gives one proof whatever it is asked."""

    proof: bytes = field(repr=False)

    def prove(self, message: bytes) -> bytes:
        return self.proof


class Stack:
    """What `propolis up` runs in a folder. Clients that it opens close with `cleanup`."""

    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        description = json.loads((folder / "stack.json").read_text(encoding="utf-8"))
        self.as_url: str = description["as_url"]
        self.audience: str = description["audience"]
        self.host: str = description["broker_host"]
        self.port: int = description["broker_port"]
        self.stock_port: int = description["stock_port"]
        self.folder = folder
        self.ca_file = Path(description["ca_file"])
        self._admin_token_file = folder / "as" / "admin-token"
        self._cleanup = cleanup

    def admin(self, method: str, route: str, body: object) -> dict[str, Any]:
        admin_token = self._admin_token_file.read_text(encoding="utf-8").strip()
        headers = {"Authorization": f"Bearer {admin_token}", "Content-Type": "application/json"}
        return send_json(f"{self.as_url}/admin/v1{route}", self.ca_file, headers, body, method)

    def revoke(self, account: Account) -> None:
        self.admin("POST", f"/clients/{account.name}/revoke", {})

    def register(
        self, publish: Sequence[str] | None = None, subscribe: Sequence[str] | None = None
    ) -> Account:
        """Adds a client, by default with both rights to the topics under its own name."""
        name = f"py{secrets.token_hex(8)}"
        own = [f"{name}/#"]
        rights = {"name": name, "publish": publish or own, "subscribe": subscribe or own}
        answer = self.admin("POST", "/clients", rights)
        endpoint = f"{self.as_url}/token"
        return Account(TokenSource(endpoint, self.ca_file, name, answer["secret"], self.audience))

    def open(
        self,
        version: Version = Version.V5,
        tls: TlsVersion = TlsVersion.V1_3,
        psk: PreSharedKey | None = None,
    ) -> Client:
        connection = Connection(self.host, self.port, self.ca_file, tls, psk=psk)
        client = self._cleanup.enter_context(Client(connection, version))
        assert connection.version is tls
        return client

    def uploader(self, version: Version = Version.V5) -> Client:
        """A connection without credentials, on the listener that admits those."""
        connection = Connection(self.host, self.stock_port, self.ca_file)
        client = self._cleanup.enter_context(Client(connection, version))
        client.connect_without_credentials(f"anyone{secrets.token_hex(4)}")
        return client

    def helper(self, account: Account) -> Client:
        """A further connection of the account, on MQTT 5 and with all its rights."""
        client = self.open()
        client.connect(f"{account.name}:helper", account.token())
        return client


def with_proof(token: Token, proof: bytes) -> Token:
    return replace(token, key=FixedProof(proof))


@contextmanager
def refused(kind: Kind, reason: int = NOT_AUTHORIZED) -> Iterator[None]:
    with pytest.raises(RefusedError) as caught:
        yield
    assert (caught.value.packet.kind, caught.value.packet.reason) == (kind, reason)


def assert_round_trip(client: Client, topic: str) -> None:
    payload = secrets.token_bytes(200)
    assert client.subscribe(topic) == [1]
    client.publish(topic, payload)
    assert client.receive() == (topic, payload)


def assert_closed(client: Client) -> None:
    """Asserts that the broker closes the connection without another byte."""
    with pytest.raises(ClosedError):
        client.connection.take(1)

"""The client's own checks of a server, against one that the test runs on loopback."""

import contextlib
import ipaddress
import socket
import ssl
import threading
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from OpenSSL import SSL
from service_identity import VerificationError

from ace_mqtt.packets import ProtocolError
from ace_mqtt.tls import Connection, TlsVersion

LOOPBACK = "127.0.0.1"
OWN_ADDRESS = x509.IPAddress(ipaddress.ip_address(LOOPBACK))
OP_NO_EXTENDED_MASTER_SECRET = 1


def self_signed(file: Path, name: x509.GeneralName) -> Path:
    """Writes a certificate for the name, followed by its key."""
    key, now = Ed25519PrivateKey.generate(), datetime.now(UTC)
    subject = x509.Name.from_rfc4514_string("CN=test")
    day = timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([name]), critical=False)
        .sign(key, None)
    )
    pem = serialization.Encoding.PEM
    file.write_bytes(
        certificate.public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return file


@contextlib.contextmanager
def serving(identity: Path, options: int = 0) -> Iterator[int]:
    """Accepts one connection on the port that it yields."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(identity)
    context.options |= options

    def serve() -> None:
        with contextlib.suppress(OSError), listener.accept()[0] as accepted:
            accepted.settimeout(30)
            with context.wrap_socket(accepted, server_side=True) as secured:
                secured.sendall(b"hello")
                secured.recv(1)

    with socket.create_server((LOOPBACK, 0)) as listener:
        listener.settimeout(30)
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            thread.join()


@pytest.mark.parametrize(
    ("host", "name"), [(LOOPBACK, OWN_ADDRESS), ("localhost", x509.DNSName("localhost"))]
)
def test_named_server_is_accepted(
    tmp_path: Path, tls: TlsVersion, host: str, name: x509.GeneralName
) -> None:
    identity = self_signed(tmp_path / "server.pem", name)
    with serving(identity) as port, contextlib.closing(Connection(host, port, identity, tls)) as c:
        assert c.take(5) == b"hello"


@pytest.mark.parametrize("host", [LOOPBACK, "localhost"])
def test_other_name_is_refused(tmp_path: Path, host: str) -> None:
    identity = self_signed(tmp_path / "server.pem", x509.DNSName("other.invalid"))
    with serving(identity) as port, pytest.raises(VerificationError):
        Connection(host, port, identity)


def test_unknown_issuer_is_refused(tmp_path: Path) -> None:
    identity = self_signed(tmp_path / "server.pem", OWN_ADDRESS)
    trusted = self_signed(tmp_path / "trusted.pem", OWN_ADDRESS)
    with serving(identity) as port, pytest.raises(SSL.Error, match="certificate verify failed"):
        Connection(LOOPBACK, port, trusted)


def test_tls_1_2_without_extended_master_secret_is_refused(tmp_path: Path) -> None:
    identity = self_signed(tmp_path / "server.pem", OWN_ADDRESS)
    with (
        serving(identity, OP_NO_EXTENDED_MASTER_SECRET) as port,
        pytest.raises(ProtocolError, match="extended master secret"),
    ):
        Connection(LOOPBACK, port, identity, TlsVersion.V1_2)

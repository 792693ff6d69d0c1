"""A TLS connection with an exporter, which Python's own ssl module lacks."""

import contextlib
import ipaddress
import select
import socket
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any, TypeVar

from OpenSSL import SSL
from service_identity.pyopenssl import verify_hostname, verify_ip_address

from ace_mqtt.packets import ProtocolError

T = TypeVar("T")


class TlsVersion(IntEnum):
    V1_2 = SSL.TLS1_2_VERSION
    V1_3 = SSL.TLS1_3_VERSION


@dataclass(frozen=True)
class PreSharedKey:
    identity: bytes = field(repr=False)
    key: bytes = field(repr=False)


class ClosedError(ConnectionError):
    """The peer has closed the connection."""


class Connection:
    """A connection to a server whose certificate chains to `ca_file` and names `host`.

    With a `psk`, that key alone must vouch for the server, and `ca_file` is not read.
    Without a `version`, either is accepted. The `timeout` bounds each silence, in seconds.
    """

    def __init__(
        self,
        host: str,
        port: int,
        ca_file: Path,
        version: TlsVersion | None = None,
        timeout: float = 30,
        psk: PreSharedKey | None = None,
    ) -> None:
        context = SSL.Context(SSL.TLS_CLIENT_METHOD)
        context.set_min_proto_version(version or TlsVersion.V1_2)
        context.set_max_proto_version(version or TlsVersion.V1_3)
        self._psk_callback = None if psk is None else _offer(context, psk)
        if psk is None:
            context.load_verify_locations(ca_file)
        # With a key nothing is trusted, so a server that answers with a certificate fails.
        context.set_verify(SSL.VERIFY_PEER)
        context.set_alpn_protos([b"mqtt"])
        self._timeout = timeout
        self._socket = socket.create_connection((host, port), timeout)
        try:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._tls = SSL.Connection(context, self._socket)
            self._shake_hands(host)
        except BaseException:
            self._socket.close()
            raise

    @property
    def version(self) -> TlsVersion:
        return TlsVersion(self._tls.get_protocol_version())

    def export(self, label: bytes, size: int, context: bytes | None) -> bytes:
        """On TLS 1.2, an empty context and None give different values (RFC 5705 section 4)."""
        return self._tls.export_keying_material(label, size, context)

    def send(self, data: bytes) -> None:
        while data:
            data = data[self._retry(self._tls.send, data) :]

    def take(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            data += self._retry(self._tls.recv, min(size - len(data), 16384))
        return bytes(data)

    def close(self) -> None:
        if self._socket.fileno() >= 0:
            with contextlib.suppress(SSL.Error):
                self._tls.shutdown()
            self._socket.close()

    def _shake_hands(self, host: str) -> None:
        is_address = _is_address(host)
        if not is_address:
            self._tls.set_tlsext_host_name(host.encode("idna"))
        self._tls.set_connect_state()
        self._retry(self._tls.do_handshake)
        if self._psk_callback is None:
            (verify_ip_address if is_address else verify_hostname)(self._tls, host)
        if self.version is TlsVersion.V1_2 and not _has_extended_master_secret(self._tls):
            raise ProtocolError("TLS 1.2 needs the extended master secret (RFC 9431 section 2.2.3)")

    def _retry(self, operation: Callable[..., T], *arguments: object) -> T:
        while True:
            try:
                return operation(*arguments)
            except SSL.WantReadError:
                ready = any(select.select([self._socket], [], [], self._timeout))
            except SSL.WantWriteError:
                ready = any(select.select([], [self._socket], [], self._timeout))
            except (SSL.ZeroReturnError, SSL.SysCallError) as error:
                raise ClosedError("the server closed the connection") from error
            if not ready:
                raise TimeoutError(f"the server was silent for {self._timeout} s")


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _offer(context: SSL.Context, psk: PreSharedKey) -> object:
    """Sets the key, for which pyOpenSSL has no public call. Keep the result while it is in use."""
    ffi: Any = vars(SSL)["_ffi"]
    binding: Any = vars(SSL)["_lib"]

    def supply(
        _ssl: Any, _hint: Any, identity: Any, identity_room: int, key: Any, key_room: int
    ) -> int:
        if len(psk.identity) >= identity_room or len(psk.key) > key_room:
            return 0
        ffi.memmove(identity, psk.identity + b"\0", len(psk.identity) + 1)
        ffi.memmove(key, psk.key, len(psk.key))
        return len(psk.key)

    callback = ffi.callback(
        "unsigned int(SSL *, char *, char *, unsigned int, unsigned char *, unsigned int)", supply
    )
    binding.SSL_CTX_set_psk_client_callback(context._context, callback)
    context.set_cipher_list(b"kECDHEPSK+CHACHA20:kECDHEPSK+AESGCM")
    return callback


def _has_extended_master_secret(connection: SSL.Connection) -> bool:
    # pyOpenSSL has no public call for this.
    binding: Any = vars(SSL)["_lib"]
    return bool(binding.SSL_get_extms_support(connection._ssl) == 1)

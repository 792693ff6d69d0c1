"""Token requests over HTTPS (RFC 9200 section 5.8)."""

import base64
import http.client
import json
import ssl
from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from ace_mqtt import ace
from ace_mqtt.ace import Ed25519Key, Hint, Hs256Key, Scope, Token
from ace_mqtt.grant import Grant, key_claim
from ace_mqtt.packets import ProtocolError


class HttpError(Exception):
    """The server answered with a status other than 200 and 201."""


def send_json(
    url: str, ca_file: Path, headers: Mapping[str, str], body: object, method: str = "POST"
) -> dict[str, Any]:
    """Sends JSON and returns the answer. It follows no redirect and uses no proxy."""
    parts = urlsplit(url)
    if parts.scheme != "https" or not parts.hostname:
        raise ValueError(f"not an https URL: {url}")
    context = ssl.create_default_context(cafile=ca_file)
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    request = None if body is None else json.dumps(body).encode()
    with closing(http.client.HTTPSConnection(parts.netloc, timeout=30, context=context)) as https:
        https.request(method, target, request, dict(headers))
        response = https.getresponse()
        content = response.read()
    if response.status not in (200, 201):
        raise HttpError(f"{url} answered {response.status}: {content[:500]!r}")
    answer = json.loads(content)
    if not isinstance(answer, dict):
        raise ProtocolError(f"{url} did not answer with a JSON object")
    return answer


@dataclass(frozen=True)
class TokenSource:
    """A client's account at an authorization server, which it proves by HTTP Basic."""

    token_endpoint: str
    ca_file: Path
    name: str
    secret: str = field(repr=False)
    audience: str | None = None
    cnonce: str | None = None
    token_format: str | None = None

    def following(self, hint: Hint, trusted_origins: Collection[str]) -> Self:
        """The same account at the hinted endpoint.

        The secret goes only to an origin that the caller trusts (RFC 9200 section 5.1).
        """
        parts = urlsplit(hint.token_endpoint)
        if f"{parts.scheme}://{parts.netloc}" not in trusted_origins:
            raise ProtocolError(f"the hint names an untrusted server: {hint.token_endpoint}")
        return replace(
            self, token_endpoint=hint.token_endpoint, audience=hint.audience, cnonce=hint.cnonce
        )

    def request(self, key: Ed25519Key | None = None, scope: Scope | None = None) -> Token:
        """Gets a token for `key`, or without one for a symmetric key that the server makes."""
        body: dict[str, object] = {}
        if key is not None:
            body["req_cnf"] = {"jwk": key.jwk()}
            body["propolis_key_claim"] = ace.to_base64url(key_claim(self.name, key))
        return _token(self._ask(body, scope), key)

    def request_with_grant(
        self, key: Ed25519Key, root_key: bytes | None = None, scope: Scope | None = None
    ) -> tuple[Token, Grant]:
        """Gets a token for a symmetric key, and Propolis's grant for `key`.

        Without `root_key`, the grant is verified against the one in the server's answer.
        """
        claim = ace.to_base64url(key_claim(self.name, key))
        answer = self._ask({"propolis_key_claim": claim}, scope)
        encoded, offered = answer.get("propolis_grant"), answer.get("propolis_root_key")
        if not isinstance(encoded, str) or not isinstance(offered, str):
            raise ProtocolError("the answer lacks the grant or the root key")
        if root_key is None:
            root_key = ace.from_base64url(offered)
        grant = Grant.verify(ace.from_base64url(encoded), root_key)
        wanted = (self.name, key.public_bytes(), self.audience or grant.audience)
        if (grant.principal, grant.public_key, grant.audience) != wanted:
            raise ProtocolError("the grant is for another client, key or broker")
        return _token(answer, None), grant

    def _ask(self, parameters: Mapping[str, object], scope: Scope | None) -> dict[str, Any]:
        body = {"grant_type": "client_credentials", "ace_profile": "", **parameters}
        if self.audience is not None:
            body["audience"] = self.audience
        if self.cnonce is not None:
            body["cnonce"] = self.cnonce
        if self.token_format is not None:
            body["propolis_token_format"] = self.token_format
        if scope is not None:
            body["scope"] = ace.encode_scope(scope)
        basic = base64.b64encode(f"{self.name}:{self.secret}".encode()).decode()
        headers = {"Authorization": f"Basic {basic}", "Content-Type": "application/ace+json"}
        return send_json(self.token_endpoint, self.ca_file, headers, body)


def _token(answer: dict[str, Any], key: Ed25519Key | None) -> Token:
    if str(answer.get("token_type", "PoP")).lower() != "pop":
        raise ProtocolError("the token is not a proof-of-possession token")
    if answer.get("ace_profile") != "mqtt_tls":
        raise ProtocolError("the token is not for the profile mqtt_tls")
    text, expires_in = answer.get("access_token"), answer.get("expires_in")
    if not isinstance(text, str) or not isinstance(expires_in, int):
        raise ProtocolError("the answer lacks the token or its lifetime")
    return Token(text, key or _symmetric_key(answer), expires_in)


def _symmetric_key(answer: dict[str, Any]) -> Hs256Key:
    match answer:
        case {"cnf": {"jwk": {"kty": "oct", "k": str(secret)} as jwk}}:
            return Hs256Key(ace.from_base64url(secret), jwk.get("kid"))
    raise ProtocolError("the answer has no symmetric key")

"""What `propolis up` sets up around the two servers."""

import base64
import json
import ssl

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from ace_mqtt.ace import Ed25519Key, from_base64url, to_base64url
from ace_mqtt.authorization import send_json
from ace_mqtt.grant import key_claim
from ace_mqtt.packets import Kind
from stack import Account, Stack, refused


def test_rs_cnf_is_the_key_that_both_listeners_present(stack: Stack, account: Account) -> None:
    key = Ed25519Key()
    basic = base64.b64encode(f"{account.name}:{account.tokens.secret}".encode()).decode()
    answer = send_json(
        account.tokens.token_endpoint,
        stack.ca_file,
        {"Authorization": f"Basic {basic}", "Content-Type": "application/ace+json"},
        {
            "req_cnf": {"jwk": key.jwk()},
            "propolis_key_claim": to_base64url(key_claim(account.name, key)),
        },
    )
    jwk = answer["rs_cnf"]["jwk"]

    for port in (stack.port, stack.stock_port):
        pem = ssl.get_server_certificate((stack.host, port), ca_certs=str(stack.ca_file))
        presented = x509.load_pem_x509_certificate(pem.encode()).public_key()
        point = presented.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        assert point[1:] == from_base64url(jwk["x"]) + from_base64url(jwk["y"])


def test_audit_file_has_one_json_object_on_each_line(stack: Stack, account: Account) -> None:
    with refused(Kind.CONNACK):
        stack.open().connect_without_credentials(account.name)

    # The last piece is empty, or a line that is still being written.
    lines = (stack.folder / "logs" / "audit.jsonl").read_text(encoding="utf-8").split("\n")[:-1]

    assert account.name in [json.loads(line).get("client_id") for line in lines]

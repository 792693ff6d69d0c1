"""Fixed values. The scope is RFC 9431's Figure 9, and the HS256 key is from RFC 7800."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from ace_mqtt import ace, packets
from ace_mqtt.ace import Ed25519Key, Hs256Key, Scope, Token
from ace_mqtt.packets import NOT_AUTHORIZED, Kind
from stack import Stack, refused

SCOPE: Scope = [("topic1", ["pub", "sub"]), ("topic2/#", ["pub"]), ("+/topic3", ["sub"])]
HS256 = Hs256Key(ace.from_base64url("ZoRSOrFzN_FzUA5XKMYoVHyzff5oRJxl-IXRtztJ6uE"))
TOKEN = Token("a.b.c", HS256, expires_in=60)
BROKER_NONCE = bytes(range(8))
CLIENT_NONCE = bytes(range(8, 16))


def test_scope_encoding() -> None:
    assert ace.encode_scope(SCOPE) == (
        "W1sidG9waWMxIixbInB1YiIsInN1YiJdXSxbInRvcGljMi8jIixbInB1YiJdXSxbIisvdG9waWMzIixbInN1YiJdXV0"
    )
    assert ace.encode_scope([]) == "W10"


def test_scope_as_the_broker_reads_it(stack: Stack) -> None:
    account = stack.register(publish=["topic1", "topic2/#"], subscribe=["topic1", "+/topic3"])
    client = stack.open()
    client.connect(account.name, account.token(scope=SCOPE))

    client.publish("topic1", b"allowed")
    client.publish("topic2/a", b"allowed")
    with refused(Kind.PUBACK):
        client.publish("x/topic3", b"denied")
    codes = client.subscribe("x/topic3", "+/topic3", "topic2/a", "#", "+/+")
    assert codes == [1, 1, NOT_AUTHORIZED, NOT_AUTHORIZED, NOT_AUTHORIZED]


def test_hs256_proofs() -> None:
    assert TOKEN.challenge_answer(BROKER_NONCE, CLIENT_NONCE) == CLIENT_NONCE + bytes.fromhex(
        "3a21b30bc35abf621f95e742bb2b3059c801160e241000ab4d3ff554cfefee48"
    )
    assert TOKEN.exporter_data(bytes(range(32))) == b"\x00\x05a.b.c" + bytes.fromhex(
        "f73c318ff6cf08a2388e611545f2d0f90345ccc1b8749fee6e1dc8061083e80b"
    )


def test_ed25519_proof() -> None:
    key = Ed25519Key(Ed25519PrivateKey.from_private_bytes(bytes(range(32))))
    token = Token("a.b.c", key, expires_in=60)

    assert key.jwk()["x"] == "A6EHv_POEL4dcN0Y50vAmWfk1jCbpQ1fHdyGZBJVMbg"
    assert token.challenge_answer(BROKER_NONCE, CLIENT_NONCE) == CLIENT_NONCE + bytes.fromhex(
        "35b41d976b38c6c2881f74b02e8482bd5f3426de167e9c48036535220d609968"
        "aa30253959799938438b8dbd2eae7621571d949059277b859bb9c9e02a556504"
    )


def test_token_framing() -> None:
    assert TOKEN.challenge_request().hex() == "0005612e622e63"
    assert TOKEN.user_name() == "aceYS5iLmM"
    assert packets.authentication(ace.METHOD).hex() == "150003616365"

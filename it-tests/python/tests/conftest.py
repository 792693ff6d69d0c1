import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

pytest.register_assert_rewrite("stack")

from ace_mqtt.tls import TlsVersion  # noqa: E402
from stack import Account, Stack  # noqa: E402


@pytest.fixture
def stack() -> Iterator[Stack]:
    folder = os.environ.get("PROPOLIS_STACK")
    if not folder:
        pytest.skip("PROPOLIS_STACK does not name the folder of a running stack")
    with ExitStack() as cleanup:
        yield Stack(Path(folder), cleanup)


@pytest.fixture
def account(stack: Stack) -> Account:
    return stack.register()


@pytest.fixture(params=["HS256", "Ed25519"])
def algorithm(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture(params=list(TlsVersion), ids=["TLS1.2", "TLS1.3"])
def tls(request: pytest.FixtureRequest) -> TlsVersion:
    return TlsVersion(request.param)

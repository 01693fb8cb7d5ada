"""The programs that tests take from npm: a real OpenID Connect provider, and axe."""

from pathlib import Path

import pytest

from tests.support.servers import program

_TOOLS = Path(__file__).parent / "node"


def node_package(name):
    folder = _TOOLS / "node_modules" / name
    return folder if folder.exists() else pytest.skip(f"{name} is not installed (`make test-servers`, with npm)")


def start_provider(stack, portal_url):
    node_package("oidc-provider")
    client = {"oidc_client_id": "warpgrade", "oidc_client_secret": "a secret of the test's"}
    callback = f"{portal_url}/login/oidc/callback"
    stack.provider = stack.spawn(program("node", "nodejs"), str(_TOOLS / "provider.js"), *client.values(), callback)
    return client | {"oidc_issuer": stack.provider.wait_for(r"The issuer is (\S+)\n")[1], "public_url": portal_url}

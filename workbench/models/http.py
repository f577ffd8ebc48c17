"""The failures of a provider's SDK, as messages. Anthropic's and OpenAI's name their errors alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from workbench.base.errors import ModelError
from workbench.models.protocol import quoted, status_advice

CONNECT_SECONDS = 5


@contextmanager
def connected(sdk: ModuleType, client: str, timeout: float, url_variable: str, setup: str, **how: Any) -> Iterator[Any]:
    """A client of the SDK's class `client`, inside which every failure of the API is a ModelError."""
    import httpx2

    try:
        # The one that Anthropic's SDK would make for itself prints a traceback after a proxy has been refused.
        transport = sdk.DefaultHttpxClient()
        opened = getattr(sdk, client)(
            http_client=transport, timeout=httpx2.Timeout(timeout, connect=CONNECT_SECONDS), **how
        )
    except (ImportError, ValueError, httpx2.InvalidURL) as error:
        fix = f"check {url_variable}, and that all_proxy and https_proxy start with http://, https:// or socks5://"
        raise ModelError(f"the API's address or proxy cannot be used ({quoted(error)}); {fix}") from None
    try:
        with opened:
            yield opened
    except sdk.APIStatusError as error:
        detail = error.body.get("error", error.body) if isinstance(error.body, dict) else None
        said, status = detail.get("message") if isinstance(detail, dict) else detail, error.status_code
        raise ModelError(
            f"the API answered {status} ({quoted(said or error.message)}): {status_advice(status, setup)}"
        ) from None
    except sdk.APIConnectionError as error:
        fix = f"check the network, any proxy, and {url_variable}"
        raise ModelError(f"the API could not be reached ({quoted(error)}); {fix}") from None
    except (sdk.APIError, httpx2.HTTPError) as error:  # The SDK explains a failure only until the reply has begun.
        raise ModelError(f"the API's reply broke off ({quoted(error)}); try again") from None

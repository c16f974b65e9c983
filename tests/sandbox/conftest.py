"""A sandbox with a plain HTTP client, so that these tests share no code with the engine."""

import json
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import pytest
import urllib3

from fixer.sandbox import Options, Sandbox, demo_estate


@dataclass
class Answer:
    status: int
    body: Any
    headers: urllib3.HTTPHeaderDict

    @property
    def error(self) -> tuple[int, str]:
        """The HTTP status, with the classic reason if there is one and the canonical code if not."""
        error = self.body["error"]
        return self.status, error["errors"][0]["reason"] if "errors" in error else error["status"]

    @property
    def message(self) -> str:
        return self.body["error"]["message"]


class Client:
    """Addresses are `HOST/PATH` without `.googleapis.com`. Time stands still until `now` is moved."""

    def __init__(self, resources: dict, options: dict) -> None:
        self.now = 0.0
        self.box = Sandbox(resources, Options(**{"clock": lambda: self.now, **options}))
        self.pool = urllib3.PoolManager(retries=False, timeout=10)

    def send(self, method: str, address: str, body: Any = None, headers: dict | None = None, **options: Any) -> Answer:
        url = f"{self.box.url}/{address.replace('/', '.googleapis.com/', 1)}"
        response = self.pool.request(method, url, json=body, headers=headers, **options)
        is_json = response.data and "json" in response.headers["content-type"]
        return Answer(response.status, json.loads(response.data) if is_json else response.data, response.headers)

    def ok(self, method: str, address: str, body: Any = None, headers: dict | None = None) -> Any:
        answer = self.send(method, address, body, headers)
        assert answer.status == 200, answer.body
        return answer.body

    def get(self, address: str) -> Any:
        return self.ok("GET", address)

    def pages(self, address: str) -> list[dict]:
        pages = [self.get(address)]
        while token := pages[-1].get("nextPageToken"):
            pages.append(self.get(f"{address}{'&' if '?' in address else '?'}pageToken={token}"))
        return pages

    def set_labels(self, address: str, labels: dict, query: str = "") -> Answer:
        body = {"labels": labels, "labelFingerprint": self.get(address)["labelFingerprint"]}
        return self.send("POST", f"{address}/setLabels{query}", body)

    def poll(self, operation: dict) -> dict:
        """The present state of a Compute operation."""
        return self.get(operation["selfLink"].replace("https://www.googleapis.com", "compute"))


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(resources: dict | None = None, **options: Any) -> Client:
            client = Client(demo_estate() if resources is None else resources, options)
            stack.enter_context(client.box)
            stack.enter_context(client.pool)
            return client

        yield start


@pytest.fixture
def api(serve) -> Client:
    return serve()

"""Operations: the styles that Google's APIs use for them, and waiting for one to end."""

import threading
from dataclasses import dataclass, field
from urllib.parse import quote

from fixer.base.errors import FixerError
from fixer.gcp.client import Client
from fixer.gcp.discovery import Method, Request
from fixer.gcp.errors import ApiError, Cause, operation_error
from fixer.gcp.names import Ref
from fixer.gcp.values import Json, relative_name

# Where an API's operations live, when that is not simply their name or their self link.
_PATHS = {
    "sqladmin": "projects/{ref.project}/operations/{name}",
    "container": "projects/{ref.project}/locations/{ref.location}/operations/{name}",
    "dns": "projects/{ref.project}/managedZones/{ref.id}/operations/{name}",
}
_SCOUT_SECONDS = 3
_LONGEST_PAUSE = 10


class StillPending(FixerError):
    """The deadline passed, or the operation could not be read. It may yet take effect."""


class Untraceable(StillPending):
    """The operation has expired or has no name, so only the resource can tell what came of it."""


def is_asynchronous(method: Method) -> bool:
    schema = method.response
    return "Operation" in schema.node.get("id", "") and not {"done", "status"}.isdisjoint(schema.fields)


def is_done(operation: Json) -> bool:
    return operation.get("done") is True or str(operation.get("status")).upper() == "DONE"


def operation_path(method: Method, ref: Ref, operation: Json) -> str:
    """The operation's name relative to its API. The host in a response is never used."""
    name = str(operation.get("name") or operation.get("id") or "")
    if method.api.name in _PATHS:
        return _PATHS[method.api.name].format(ref=ref, name=name)
    link = relative_name(operation.get("selfLink", ""))
    return link if link.startswith("projects/") else name


@dataclass
class _Forecast:
    """How long one method's operations take, so that most need a single poll."""

    seconds: float = 0.0
    known: threading.Event = field(default_factory=threading.Event)
    scout: threading.Lock = field(default_factory=threading.Lock)


class Operations:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._forecasts: dict[str, _Forecast] = {}

    def wait(self, method: Method, ref: Ref, path: str) -> ApiError | None:
        """Wait for the operation that `method` started on `ref`, and return the error that it ended with."""
        clock, timeout = self._client.clock, self._client.transport.timeout
        request = self._poll(method, ref, path)
        forecast = self._forecasts.setdefault(method.id, _Forecast())
        start = clock.now()
        # The first operation is polled closely, and the others wait a moment to learn from it.
        scouting = forecast.scout.acquire(blocking=False)
        if not scouting:
            clock.pause(min(_SCOUT_SECONDS, timeout), forecast.known)
        expected = due = min(forecast.seconds, _LONGEST_PAUSE)  # One slow operation must not delay all later ones.
        while True:
            clock.sleep(start + min(due, timeout) - clock.now())
            age = clock.now() - start
            try:
                operation = self._client.read(request)
            except ApiError as error:
                forecast.known.set()
                unknown = Untraceable if error.cause is Cause.MISSING else StillPending
                raise unknown(f"operation {path} could not be read: {error}") from error
            if is_done(operation):
                break
            if age >= timeout:
                raise StillPending(f"operation {path} is still pending after {timeout:g} s (--timeout)")
            due = age + min(max(0.1, age * (0.1 if scouting else 0.3)), _LONGEST_PAUSE)
        if not forecast.known.is_set():
            forecast.seconds = age
            forecast.known.set()
        else:
            forecast.seconds *= 0.999 if due == expected else 1.02
            forecast.seconds = max(forecast.seconds, 0 if due == expected else min(age, 0.1))
        return operation_error(operation)

    @staticmethod
    def _poll(method: Method, ref: Ref, path: str) -> Request:
        if {"", ".", ".."} & set(path.split("/")):
            raise Untraceable(f"{method.id} answered with an operation that has no usable name")
        reader = Method(method.api, {"id": f"{method.api.name}.operations.get", "httpMethod": "GET"})
        url = f"https://{ref.host_for(method)}/{method.base}{quote(path, safe='/:')}"
        version = method.spec.get("apiVersion")
        return Request(reader, url, None, {"x-goog-api-version": version} if version else {}, ref.project)

"""The one place that sends a request, and so the one place that keeps a dry run dry."""

import json
from dataclasses import dataclass

import urllib3

from fixer import __version__
from fixer.base.errors import FixerError
from fixer.gcp.connections import Connections
from fixer.gcp.credentials import Identity
from fixer.gcp.discovery import Request
from fixer.gcp.endpoints import Endpoints, is_loopback
from fixer.gcp.errors import response_error
from fixer.gcp.values import Json

READ_SECONDS = 60
_HEADERS = {"user-agent": f"fixer/{__version__} (gzip)", "accept-encoding": "gzip"}


class DryRunViolation(FixerError):
    """Something tried to write without a commit."""


def is_write(request: Request) -> bool:
    return request.method.verb != "GET" and request.method.name != "testIamPermissions"


@dataclass(frozen=True)
class Transport:
    endpoints: Endpoints
    connections: Connections
    identity: Identity
    timeout: float
    commit: bool = False

    def send(self, request: Request) -> Json:
        if is_write(request) and not self.commit:
            raise DryRunViolation(f"refused to send {request.method.verb} {request.url} during a dry run")
        url = self.endpoints.route(request.url)
        if is_loopback(url):
            response = self._exchange(request, url, self.identity.billing)
            return _reply(request, response, response.data)
        return self._send_signed(request, url)

    def _send_signed(self, request: Request, url: str) -> Json:
        signed = self.identity.headers()
        response = self._exchange(request, url, signed)
        if response.status == 401 and (renewed := self.identity.headers(rejected=signed["authorization"])) != signed:
            signed, response = renewed, self._exchange(request, url, renewed)
        data, authorization = response.data, signed["authorization"]
        if response.status >= 300 or not data.startswith(b"{"):  # A gateway's error page may quote the request.
            data = data.replace(authorization.removeprefix("Bearer ").encode(), b"(hidden)")
        if response.status == 401:
            raise self.identity.rejection(response_error(401, response.headers, data))
        self.identity.accepted(authorization)
        return _reply(request, response, data)

    def _exchange(self, request: Request, url: str, identifying: dict[str, str]) -> urllib3.BaseHTTPResponse:
        headers = _HEADERS | request.headers | identifying
        body = None
        if request.body is not None:
            body = json.dumps(request.body).encode()
            headers["content-type"] = "application/json"
        return self.connections.request(request.method.verb, url, body, headers, min(self.timeout, READ_SECONDS))


def _reply(request: Request, response: urllib3.BaseHTTPResponse, data: bytes) -> Json:
    if 200 <= response.status < 300:
        try:
            # A read that says nothing must not pass for an empty listing.
            reply = json.loads(data or (b"{}" if is_write(request) else b""))
        except ValueError:
            reply = None
        if isinstance(reply, dict):
            return reply
    raise response_error(response.status, response.headers, data)

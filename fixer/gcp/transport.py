"""The one place that sends a request, and so the one place that keeps a dry run dry."""

import json
from dataclasses import dataclass

import urllib3
from urllib3.exceptions import ConnectTimeoutError, HTTPError, ProxyError, SSLError

from fixer import __version__
from fixer.base.errors import FixerError
from fixer.gcp.connections import Connections
from fixer.gcp.credentials import Identity
from fixer.gcp.discovery import Request
from fixer.gcp.endpoints import Endpoints, is_loopback
from fixer.gcp.errors import ApiError, Cause, response_error
from fixer.gcp.values import Json

CONNECT_SECONDS = 3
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
        signed = {} if is_loopback(url) else self.identity.headers()
        response = self._exchange(request, url, signed)
        if response.status == 401 and signed:
            response = self._exchange(request, url, self.identity.headers(rejected=signed["authorization"]))
        if 200 <= response.status < 300:
            try:
                # A read that says nothing must not pass for an empty listing.
                reply = json.loads(response.data or (b"{}" if is_write(request) else b""))
            except ValueError:
                reply = None
            if isinstance(reply, dict):
                return reply
        raise response_error(response.status, response.headers, response.data)

    def _exchange(self, request: Request, url: str, signed: dict[str, str]) -> urllib3.BaseHTTPResponse:
        headers = _HEADERS | request.headers | signed
        body = None
        if request.body is not None:
            body = json.dumps(request.body).encode()
            headers["content-type"] = "application/json"
        timeout = urllib3.Timeout(connect=CONNECT_SECONDS, read=min(self.timeout, READ_SECONDS))
        try:
            return self.connections.request(request.method.verb, url, body=body, headers=headers, timeout=timeout)
        except HTTPError as error:
            host, detail = url.split("/")[2], error.__cause__ or error.args[-1]
            if isinstance(error, SSLError) and "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise ApiError(Cause.UNSENT, f"{host} is not trusted ({detail}); see REQUESTS_CA_BUNDLE") from error
            if isinstance(error, ConnectTimeoutError | ProxyError):  # Includes a refusal and an unknown host.
                raise ApiError(Cause.UNSENT, f"cannot reach {host}: {detail}") from error
            raise ApiError(Cause.UNCERTAIN, f"no reply from {host}: {detail}") from error

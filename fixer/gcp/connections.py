"""Pooled connections that honour the proxy and certificate settings of the environment."""

import os
import threading
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import certifi
import urllib3

from fixer.base.errors import InputError
from fixer.gcp.endpoints import is_loopback

_CA_VARIABLES = ("REQUESTS_CA_BUNDLE", "SSL_CERT_FILE", "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE")


class Connections:
    def __init__(self, size: int) -> None:
        self._size = size
        self._pools: dict[str, urllib3.HTTPConnectionPool] = {}
        self._lock = threading.Lock()

    def request(self, method: str, url: str, **options: Any) -> urllib3.BaseHTTPResponse:
        """Send once. Nothing here retries or follows a redirect, so a write never goes out twice unseen."""
        scheme, _, host, *path = url.split("/", 3)
        origin = f"{scheme}//{host}"
        with self._lock:
            pool = self._pools.get(origin) or self._pools.setdefault(origin, self._open(origin))
        return pool.urlopen(method, "/" + "".join(path), retries=False, redirect=False, **options)

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()

    def _open(self, origin: str) -> urllib3.HTTPConnectionPool:
        options: dict[str, Any] = {"maxsize": self._size}
        proxy = None
        if origin.startswith("https:"):
            variable = next((name for name in _CA_VARIABLES if os.environ.get(name)), "")
            options["ssl_context"] = context = urllib3.util.create_urllib3_context()
            try:
                context.load_verify_locations(os.environ.get(variable) or certifi.where())
            except OSError as error:
                raise InputError(f"{variable}: {error.strerror}; point it at a PEM file of certificates") from error
            if not is_loopback(origin) and not proxy_bypass(urlsplit(origin).netloc):
                proxy = getproxies().get("https")
        if not proxy:
            return urllib3.PoolManager(**options).connection_from_url(origin)
        try:
            parsed = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
            headers = urllib3.make_headers(proxy_basic_auth=unquote(parsed.auth)) if parsed.auth else None
            return urllib3.ProxyManager(parsed.url, proxy_headers=headers, **options).connection_from_url(origin)
        except ValueError:
            raise InputError("HTTPS_PROXY is not an HTTP proxy's URL; write it like http://HOST:PORT") from None

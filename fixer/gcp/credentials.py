"""Who the requests come from."""

import os
import threading
from typing import Any

from fixer.base.errors import CredentialsError
from fixer.gcp.connections import Connections

_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]
_SIGN_IN = (
    "run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS or GOOGLE_OAUTH_ACCESS_TOKEN"
)


class Identity:
    """Credentials that are looked up on first use and refreshed by one thread at a time."""

    def __init__(self, connections: Connections, impersonate: str | None, billing_project: str | None) -> None:
        self._connections = connections
        self._impersonate = impersonate
        self._billing_project = billing_project
        self._credentials: Any = None
        self._lock = threading.Lock()

    def headers(self, rejected: str | None = None) -> dict[str, str]:
        """The headers that sign a request. `rejected` is an authorization that Google just answered with 401."""
        from google.auth.exceptions import GoogleAuthError
        from google.auth.transport.urllib3 import Request

        headers: dict[str, str] = {}
        with self._lock:
            try:
                credentials = self._credentials = self._credentials or self._find()
                if not credentials.valid or rejected == f"Bearer {credentials.token}":
                    credentials.refresh(Request(self._connections))
            except GoogleAuthError as error:
                raise CredentialsError(f"no usable Google credentials ({error.args[0]}); {_SIGN_IN}") from None
            credentials.apply(headers)
        if self._billing_project:
            headers["x-goog-user-project"] = self._billing_project
        return headers

    @property
    def name(self) -> str:
        """The account, as far as the credentials tell."""
        if self._credentials is None:
            return "no credentials"
        account = getattr(self._credentials, "service_account_email", None) or getattr(self._credentials, "account", "")
        return str(account or "application default credentials")

    def _find(self) -> Any:
        import google.auth
        from google.auth import impersonated_credentials
        from google.oauth2.credentials import Credentials

        token = os.environ.get("GOOGLE_OAUTH_ACCESS_TOKEN", "").strip()
        source = Credentials(token) if token else google.auth.default(scopes=_SCOPES)[0]
        return impersonated_credentials.Credentials(source, self._impersonate, _SCOPES) if self._impersonate else source

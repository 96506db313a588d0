"""Who may talk to a server."""

import ipaddress
import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

LOOPBACK = "127.0.0.1"


def new_token() -> str:
    return secrets.token_urlsafe(16)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


@dataclass(frozen=True)
class Access:
    """By default: programs on this computer, and pages served from it."""

    host: str = LOOPBACK
    token: str | None = None
    origins: tuple[str, ...] = ()
    """Other sites whose pages may connect."""
    own_page_only: bool = False

    def __post_init__(self) -> None:
        if not self.token and not is_loopback(self.host):
            raise ValueError("serving beyond loopback needs a token")

    @classmethod
    def private(cls) -> Access:
        """Only the server's own page, opened from the link with its token."""
        return cls(token=new_token(), own_page_only=True)

    def allows_host(self, host_header: str) -> bool:
        """Keeps out a site that points its own name at 127.0.0.1, where no token does."""
        guarded_by_token = bool(self.token) and not self.own_page_only
        return guarded_by_token or is_loopback(_host_of(f"//{host_header}"))

    def allows_token(self, token: str) -> bool:
        return not self.token or secrets.compare_digest(token.encode(), self.token.encode())

    def allows_origin(self, origin: str | None, host_header: str) -> bool:
        if origin is None or origin == f"http://{host_header}":
            return True  # Only browsers send an origin.
        if self.own_page_only:
            return False
        allowed = (site.rstrip("/").lower() for site in self.origins)
        return is_loopback(_host_of(origin)) or origin.lower() in allowed

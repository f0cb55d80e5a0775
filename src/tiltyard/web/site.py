"""The addresses at which the server is reached, and which of them it believes."""

import ipaddress
import socket
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from tiltyard.engine.errors import InputError

_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Site:
    host: str = "127.0.0.1"
    port: int = 8000
    public_url: str | None = None

    def __post_init__(self) -> None:
        if self.public_url is not None:
            object.__setattr__(self, "public_url", _origin(self.public_url))

    @property
    def local_only(self) -> bool:
        return self.public_url is None and _is_loopback(self.host)

    @property
    def local_url(self) -> str:
        """The address for a browser on this machine."""
        address = _address(self.host)
        if address and address.is_unspecified:
            return self._url("127.0.0.1" if address.version == 4 else "::1")
        return self._url(self.host)

    @property
    def shared_url(self) -> str:
        """The likeliest address for other devices."""
        return self.shared_urls[0]

    @cached_property
    def shared_urls(self) -> list[str]:
        """Every address that other devices might reach, the likeliest first."""
        address = _address(self.host)
        if self.public_url:
            return [self.public_url]
        own = _network_addresses() if address and address.is_unspecified else []
        return [self._url(one) for one in own] or [self.local_url]

    def answers_to(self, host_header: str) -> bool:
        """Accept only our own names, since a stranger's page can point its name at us."""
        try:
            name = urlsplit(f"//{host_header}").hostname or ""
        except ValueError:
            return False
        if _is_loopback(name) or name in self._names:
            return True
        return _address(name) is not None and not _is_loopback(self.host)

    def is_own_origin(self, origin: str, host_header: str) -> bool:
        # A proxy may have rewritten the Host header, so the public address always counts.
        if origin == self.public_url:
            return True
        is_public = self.public_url is not None and self.public_url.endswith(f"//{host_header}")
        return not is_public and origin == f"http://{host_header}"

    @cached_property
    def _names(self) -> set[str | None]:
        names = {self.host.lower(), urlsplit(self.public_url or "").hostname}
        if not _is_loopback(self.host):
            machine = socket.gethostname().lower()
            names |= {machine, f"{machine.removesuffix('.local')}.local"}
        return names

    def _url(self, host: str) -> str:
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"


def _origin(url: str) -> str:
    """Check a public address, and write it as a browser would in an Origin header."""
    try:
        parts = urlsplit(url.strip())
        port, name = parts.port, (parts.hostname or "").encode("idna").decode()
    except ValueError as error:
        raise InputError(f"--public-url {url}: is not an address ({error}).") from None
    if parts.scheme not in _DEFAULT_PORTS or not name:
        raise InputError(f"--public-url {url}: write it whole, as in https://table.example.org.")
    if parts.path.strip("/") or parts.query or parts.fragment or parts.username:
        raise InputError(f"--public-url {url}: give a name or port of its own, with no path.")
    suffix = "" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}"
    return f"{parts.scheme}://{f'[{name}]' if ':' in name else name}{suffix}"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


@lru_cache(maxsize=64)
def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _network_addresses() -> list[str]:
    """List this machine's addresses on its networks, from its own tables. Nothing is sent.

    The default route's comes first, since a bridge for virtual machines has no such route.
    """
    import psutil

    working = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    found = [
        (name, ipaddress.IPv4Address(one.address))
        for name, addresses in psutil.net_if_addrs().items()
        for one in addresses
        if name in working and one.family == socket.AF_INET
    ]
    usable = [(name, str(one)) for name, one in found if not (one.is_loopback or one.is_link_local)]
    routes = list(filter(_is_default, map(str.split, _routing_table().splitlines())))

    def rank(interface: tuple[str, str]) -> int:
        # Linux and macOS give a route's interface by its name, and Windows by its address.
        places = (at for at, words in enumerate(routes) if not set(words).isdisjoint(interface))
        return next(places, len(routes))

    return [address for _, address in sorted(usable, key=rank)]


def _is_default(route: list[str]) -> bool:
    on_linux = route[1:2] == route[7:8] == ["00000000"]
    return on_linux or route[:1] == ["default"] or route[:2] == ["0.0.0.0", "0.0.0.0"]


def _routing_table() -> str:
    try:
        if sys.platform == "linux":
            return Path("/proc/net/route").read_text("ascii", "replace")
        table = subprocess.run(["netstat", "-rn"], capture_output=True, timeout=5, check=False)
        return table.stdout.decode("ascii", "replace")
    except (OSError, subprocess.TimeoutExpired):
        return ""

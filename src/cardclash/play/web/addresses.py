"""The names by which a server is reached."""

import ipaddress
import socket
from collections.abc import Iterable

import psutil


def as_address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def is_private(name: str) -> bool:
    """Whether it means another machine to whoever else uses it, as `localhost` does."""
    address = as_address(name)
    return address.is_loopback or address.is_unspecified if address else name == "localhost"


def own_names() -> list[str]:
    name = socket.gethostname().lower()
    return [name, f"{name.partition('.')[0]}.local"]


def origin(name: str, port: int) -> str:
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def shared_origin(listening: str, port: int, hosts: Iterable[str]) -> str | None:
    """Where other machines find a server: by a name that it was given, or else by an address."""
    address = as_address(listening)
    if address and address.is_loopback:
        return None
    addresses, links = psutil.net_if_addrs(), psutil.net_if_stats()
    own = (
        each.address
        for link, state in links.items()
        for each in addresses.get(link, ())
        if state.isup and each.family == socket.AF_INET
    )
    name = next((each for each in (*hosts, listening, *own) if not is_private(each)), None)
    return name and origin(name, port)

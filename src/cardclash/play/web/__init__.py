"""The HTTP service and its page. Importing this needs the `web` extra."""

from .app import create_app, serve
from .limits import Limits

__all__ = ["Limits", "create_app", "serve"]

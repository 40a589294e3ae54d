"""The old home of `LocalPage`."""

from atron.base.web.server import LocalPage

__all__ = ["LocalPage"]

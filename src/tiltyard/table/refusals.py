"""The ways in which a table says no, beyond a plain `InputError`."""

from tiltyard.engine.errors import InputError


class ForbiddenError(InputError):
    """It is somebody else's to do."""


class MissingError(InputError):
    """There is no such table, fight or person."""


class StaleError(InputError):
    """It answers a question that is no longer asked: a double click, or a late one."""

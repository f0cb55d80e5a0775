"""A file that is a request's body. Its bytes come as they are, so any encoding survives."""

from typing import Annotated, NamedTuple

from fastapi import Depends, Query, Request

from tiltyard.engine.files.content import tidy_keys
from tiltyard.engine.files.text import decode, parse_toml
from tiltyard.table.shelf import Document


class Upload(NamedTuple):
    name: str
    """Only for messages, and to tell the format. It is never opened."""
    data: bytes

    def toml(self) -> Document:
        written = parse_toml(decode(self.data, self.name), self.name)
        document: Document = tidy_keys(written, self.name)
        return document


async def _upload(
    request: Request, file_name: Annotated[str, Query(max_length=255)] = "the file"
) -> Upload:
    return Upload(file_name, await request.body())


Uploaded = Annotated[Upload, Depends(_upload)]

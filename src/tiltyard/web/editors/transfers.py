"""Files that a browser uploads and downloads."""

from typing import Annotated, NamedTuple

from fastapi import Depends, Query, Request, Response

from tiltyard.engine.files import toml_text
from tiltyard.engine.files.content import tidy_keys
from tiltyard.engine.files.text import decode, parse_toml
from tiltyard.table import shelf
from tiltyard.table.shelf import Document


class Upload(NamedTuple):
    """A request's body. Its bytes come as they are, so any encoding survives."""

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


def download(name: str, document: Document) -> Response:
    disposition = f'attachment; filename="{shelf.slug(name)}.toml"'
    return Response(
        toml_text.document(document),
        media_type="application/toml",
        headers={"Content-Disposition": disposition},
    )

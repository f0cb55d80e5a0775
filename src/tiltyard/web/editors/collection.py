"""The kinds of document that the editors save, each behind the same few methods."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fastapi import Response
from pydantic import BaseModel, Field

from tiltyard.engine.errors import InputError
from tiltyard.engine.names import fold
from tiltyard.files.content import tidy_keys
from tiltyard.files.model_schema import Schema
from tiltyard.files.notices import notices_to
from tiltyard.files.text import read_text
from tiltyard.journeys.reader import read_journey, shipped_journeys
from tiltyard.table import documents
from tiltyard.table.documents import Document, DocumentStore
from tiltyard.table.errors import StaleError
from tiltyard.web.editors.context import EditorContext
from tiltyard.web.editors.references import journey_schema, portable


class DocumentItem(BaseModel):
    id: str
    title: str
    value: Document = {}
    version: str = Field(default="", description="Changes whenever the value does.")
    own: bool = True
    shipped: bool = Field(default=False, description="With `own`: it hides a shipped one.")
    trouble: str = Field(default="", description="Why its file cannot be read, if it cannot.")
    notice: str = Field(default="", description="How its file may have been misread.")
    used_by: list[str] = Field(default=[], description="What names it, even at second hand.")


class SaveRequest(BaseModel):
    value: Document
    id: str = Field(default="", description="The document that the value was made from, if any.")
    version: str | None = Field(default=None, description="If given, it must still have this.")
    new: bool = Field(default=False, description="Leave that document be, and add another.")
    text: str = Field(default="", description="An uploaded file whose comments are to be kept.")


def version_of(value: Document) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


class DocumentCollection(ABC):
    """One system's documents of one kind: the user's own, and any that ship with it."""

    editor: EditorContext
    noun: str

    @abstractmethod
    def find(self, key: str) -> DocumentItem | None: ...

    @abstractmethod
    def items(self) -> Iterator[DocumentItem]: ...

    @abstractmethod
    def schema(self) -> Schema: ...

    @abstractmethod
    def check(self, value: Document) -> str:
        """Check a value, and give its title."""

    @abstractmethod
    def file(self, key: str) -> Path: ...

    @abstractmethod
    def replace(self, item: DocumentItem, value: Document) -> str:
        """Write a value over an item, unchecked, and give its id."""

    @abstractmethod
    def _add(self, title: str, saving: SaveRequest) -> str: ...

    @abstractmethod
    def _delete(self, key: str) -> None: ...

    def save(self, saving: SaveRequest) -> str:
        """Save a value and give its id, unless somebody else has changed the document."""
        title = self.check(saving.value)
        with documents.locked():
            if saving.new or not saving.id:
                return self._add(title, saving)
            return self.replace(self._current(saving.id, saving.version), saving.value)

    def delete(self, key: str, version: str | None = None) -> None:
        with documents.locked():
            self._current(key, version)
            self._delete(key)

    def _current(self, key: str, version: str | None) -> DocumentItem:
        item = self.find(key) or DocumentItem(id=key, title=key, version="gone")
        if version not in (None, item.version):
            raise StaleError(f"{item.title!r} has been changed or deleted since you opened it.")
        return item


class FileCollection(DocumentCollection):
    """Documents that have a file each."""

    def __init__(self, editor: EditorContext, store: DocumentStore) -> None:
        self.editor, self.store, self.noun = editor, store, store.noun

    def items(self) -> Iterator[DocumentItem]:
        return filter(None, map(self.find, dict.fromkeys([*self.store.ids(), *self._shipped()])))

    def find(self, key: str) -> DocumentItem | None:
        own, shipped = key in self.store.ids(), key in self._shipped()
        if not (own or shipped):
            return None
        notices = list[str]()
        try:
            with notices_to(notices.append):
                document = documents.parsed(self._text(key), f"{key}.toml")
        except InputError as error:
            return DocumentItem(id=key, title=key, shipped=shipped, trouble=str(error))
        if fold(str(document.get("system", self.editor.name))) != fold(self.editor.name):
            return None
        value = self._value(document)
        title = value.get("title") or value.get("name")
        with suppress(InputError):
            title = title or self.check(value)
        return DocumentItem(
            id=key,
            title=str(title or key),
            value=value,
            version=version_of(document),
            own=own,
            shipped=shipped,
            notice=" ".join(notices),
        )

    def _current(self, key: str, version: str | None) -> DocumentItem:
        if key in self.store.ids() and not self.find(key):
            raise InputError(f"the {self.noun} {key!r} belongs to another system.")
        return super()._current(key, version)

    def file(self, key: str) -> Path:
        return self.store.file(key)

    def replace(self, item: DocumentItem, value: Document) -> str:
        if item.own:
            self.store.replace(item.id, self._as_stored(value))
        else:
            self.store.create(item.id, self._as_stored(value), self._text(item.id))
        return item.id

    def download(self, saving: SaveRequest) -> Response:
        """Make a file that loads anywhere, with the comments of the one it was made from."""
        title = self.check(saving.value)
        document = self._as_stored(portable(self.editor, self.schema(), saving.value))
        headers = {"Content-Disposition": f'attachment; filename="{documents.slug(title)}.toml"'}
        text = documents.written(document, self._original_text(saving))
        return Response(text, media_type="application/toml", headers=headers)

    def _add(self, title: str, saving: SaveRequest) -> str:
        return self.store.add(title, self._as_stored(saving.value), self._original_text(saving))

    def _delete(self, key: str) -> None:
        self.store.delete(key)

    def _text(self, key: str) -> str:
        hidden = key in self.store.ids() or key not in self._shipped()
        return self.store.text(key) if hidden else read_text(self._shipped()[key])

    def _original_text(self, saving: SaveRequest) -> str:
        with suppress(InputError):
            return saving.text or self._text(saving.id)
        return ""

    def _shipped(self) -> dict[str, Path]:
        return {}

    def _value(self, document: Document) -> Document:
        return document

    def _as_stored(self, value: Document) -> Document:
        fields = tidy_keys(value, f"the {self.noun}")
        filled = {key: item for key, item in fields.items() if (key, item) != ("rules", {})}
        return {"system": self.editor.name, **filled} | {"system": self.editor.name}


class Encounters(FileCollection):
    def __init__(self, editor: EditorContext) -> None:
        super().__init__(editor, documents.encounters())

    def schema(self) -> Schema:
        return self.editor.schema

    def check(self, value: Document) -> str:
        return self.editor.encounter(value).title

    def roster_rows(self, item: DocumentItem) -> list[Document]:
        """Read the combatants that an encounter takes from spreadsheets."""
        if "roster" not in item.value:
            return []
        from tiltyard.files.rosters.roster import read_rosters

        editor, folder = self.editor, self.file(item.id).parent
        with suppress(InputError), notices_to(lambda _: None):
            model = editor.system.setup_model
            return read_rosters(item.value["roster"], folder, model, editor.library, item.id).tables
        return []


class Characters(FileCollection):
    def __init__(self, editor: EditorContext) -> None:
        super().__init__(editor, documents.characters(editor.name))

    def schema(self) -> Schema:
        return self.editor.combatant

    def check(self, value: Document) -> str:
        game, seat = self.editor.try_character(value)
        return game.names[seat]

    def _value(self, document: Document) -> Document:
        return self.editor.character_fields(document)

    def _as_stored(self, value: Document) -> Document:
        return super()._as_stored(self.editor.character_fields(value))


class Journeys(FileCollection):
    def __init__(self, editor: EditorContext) -> None:
        super().__init__(editor, documents.journeys())

    def schema(self) -> Schema:
        return journey_schema(self.editor)

    def check(self, value: Document) -> str:
        return read_journey(value, "The journey").title

    def _shipped(self) -> dict[str, Path]:
        return shipped_journeys(self.editor.name)

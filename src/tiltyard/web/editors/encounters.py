"""The API for the encounters that the host has saved."""

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from tiltyard.engine.encounter import Encounter
from tiltyard.engine.errors import InputError
from tiltyard.table import shelf
from tiltyard.table.shelf import Document
from tiltyard.web.access import HostOnly
from tiltyard.web.editors.drafts import draft_as_toml
from tiltyard.web.editors.transfers import Uploaded
from tiltyard.web.editors.workshop import Workshop

router = APIRouter(prefix="/api", tags=["encounters"], dependencies=[HostOnly])


class Saved(BaseModel):
    id: str
    system: str = ""
    title: str
    trouble: str = Field(default="", description="Why it does not load, if it does not.")


@router.get("/encounters")
def list_encounters() -> list[Saved]:
    return [_summary(key) for key in shelf.encounters().ids()]


@router.post("/encounters", status_code=201)
async def save_encounter(draft: Document) -> Saved:
    shop = Workshop(str(draft.get("system")))
    return _summary(shelf.encounters().add(shop.encounter(draft).title, shop.written(draft)))


@router.post("/encounters/uploads")
def read_uploaded_encounter(upload: Uploaded) -> Document:
    """Reads and checks the TOML file that is the body, and keeps nothing."""
    document = upload.toml()
    return {**document, "system": Encounter.from_dict(document, upload.name).system}


@router.get("/encounters/{key}")
def read_encounter(key: str) -> Document:
    return shelf.encounters().read(key)


@router.get("/encounters/{key}/toml", response_class=Response)
def download_encounter(key: str) -> Response:
    draft = shelf.encounters().read(key)
    return draft_as_toml(str(draft.get("system")), draft)


@router.put("/encounters/{key}")
async def replace_encounter(key: str, draft: Document) -> Saved:
    shop = Workshop(str(draft.get("system")))
    shop.encounter(draft)
    shelf.encounters().replace(key, shop.written(draft))
    return _summary(key)


@router.delete("/encounters/{key}", status_code=204)
async def delete_encounter(key: str) -> None:
    shelf.encounters().delete(key)


def _summary(key: str) -> Saved:
    system = ""
    try:
        document = shelf.encounters().read(key)
        system = Workshop(str(document.get("system"))).name
        return Saved(id=key, system=system, title=Encounter.from_dict(document, key).title)
    except InputError as error:
        return Saved(id=key, system=system, title=key, trouble=str(error))

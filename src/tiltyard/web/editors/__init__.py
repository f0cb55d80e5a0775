"""Forms for encounters, characters and content, generated from each system's models."""

from fastapi import APIRouter

from tiltyard.web.editors import characters, content, encounters, pages

router = APIRouter()
for _part in (encounters, characters, content, pages):
    router.include_router(_part.router)

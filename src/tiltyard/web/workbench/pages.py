"""The workbench's page, and each job's result as a part of it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from tiltyard.analysis.balance.changes import SCALES
from tiltyard.analysis.balance.grid import MAX_CELLS, spelled
from tiltyard.engine import registry
from tiltyard.engine.errors import InputError
from tiltyard.table import shelf
from tiltyard.table.refusals import MissingError
from tiltyard.web.access import HostOnly
from tiltyard.web.pages.home import offers
from tiltyard.web.pages.rendering import page
from tiltyard.web.workbench.api import TheJobs

router = APIRouter(prefix="/workbench", dependencies=[HostOnly], include_in_schema=False)


class _Saved(NamedTuple):
    id: str
    title: str
    system: str


@router.get("")
def workbench(request: Request) -> Response:
    """`?example=NAME` or `?saved=ID` chooses the encounter."""
    saved = list(_saved())
    return page(request, "workbench/page.html", offers=offers(), saved=saved, most_cells=MAX_CELLS)


@router.get("/jobs/{job_id}")
async def result(request: Request, job_id: str, jobs: TheJobs) -> Response:
    job = jobs.find(job_id)
    if job.outcome is None:
        raise MissingError("this job has no result.")
    context = {"job": job, "spelled": spelled, "scales": SCALES, **job.outcome.shown}
    return await run_in_threadpool(page, request, f"workbench/{job.order.tool}.html", **context)


def _saved() -> Iterator[_Saved]:
    encounters = shelf.encounters()
    for key in encounters.ids():
        with suppress(InputError):
            written = encounters.read(key)
            system = registry.system_name(str(written.get("system")))
            yield _Saved(key, str(written.get("title") or key), system)

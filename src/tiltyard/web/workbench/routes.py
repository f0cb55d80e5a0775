"""The workbench's API and its page. Both are the host's alone."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import Annotated

from fastapi import Depends, Request, Response
from pydantic import BaseModel, Field

from tiltyard.analysis.balance.changes import SCALES
from tiltyard.analysis.balance.grid import MAX_CELLS
from tiltyard.analysis.balance.keys import SettingKey, keys_of
from tiltyard.analysis.balance.metrics import metrics_of
from tiltyard.analysis.outcomes import actions_ahead
from tiltyard.bots.policies import policy_names
from tiltyard.engine.errors import InputError
from tiltyard.files import registry
from tiltyard.files.encounter import Encounter
from tiltyard.files.labels import key_in_words, value_in_words
from tiltyard.journeys.reader import catalogue
from tiltyard.reports import copying
from tiltyard.table import documents
from tiltyard.table.errors import MissingError
from tiltyard.web.access import HostOnly
from tiltyard.web.editors.encounters import list_encounters
from tiltyard.web.pages.home import installed_systems
from tiltyard.web.pages.rendering import page
from tiltyard.web.routing import Router, off_loop
from tiltyard.web.workbench import tools
from tiltyard.web.workbench.jobs import JobStatus, RecentRuns, ToolCall

_TYPES = {
    ".csv": "text/csv",
    ".html": "text/html",
    ".json": "application/json",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".toml": "application/toml",
    ".zip": "application/zip",
}
_SELF_CONTAINED = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; "
    f"script-src {copying.ALLOWED}"
)


class EncounterOutline(BaseModel):
    title: str
    system: str
    sides: list[str]
    policies: dict[str, str]
    keys: list[SettingKey]
    costs: dict[str, str]
    versions: dict[str, str] = Field(description="Other systems that it fits: titles, by name.")


class SavedCopy(BaseModel):
    id: str = Field(description="Give it as `saved`.")
    title: str


async def _jobs(request: Request) -> RecentRuns:
    runs: RecentRuns = request.app.state.workbench
    return runs


TheJobs = Annotated[RecentRuns, Depends(_jobs)]
router = Router(prefix="/api/workbench", tags=["workbench"], dependencies=[HostOnly])
pages = Router(prefix="/workbench", dependencies=[HostOnly])


@router.post("/outline")
def outline(source: tools.EncounterSource) -> EncounterOutline:
    """List an encounter's sides and policies, and every key that can change its fight."""
    encounter = source.loaded()
    game = encounter.game
    return EncounterOutline(
        title=encounter.title,
        system=encounter.system,
        sides=list(game.sides),
        policies=policy_names(type(game)),
        keys=keys_of(encounter),
        costs={
            one.key: one.title for one in metrics_of(game) if not one.is_win and one.key != "rounds"
        },
        versions=dict(_versions(encounter)),
    )


def _versions(encounter: Encounter) -> Iterator[tuple[str, str]]:
    for name in registry.system_names():
        with suppress(InputError):
            if (system := registry.system(name)) is not type(encounter.game):
                Encounter.of_system(system, encounter.as_written())
                yield name, system.title


@router.post("/copies", status_code=201)
def save_copy(source: tools.EncounterSource) -> SavedCopy:
    """Save an encounter as it is written, with its `settings`, among the builder's."""
    encounter = source.loaded()
    key = documents.encounters().add(encounter.title, encounter.as_written(), encounter.to_toml())
    return SavedCopy(id=key, title=encounter.title)


@router.post("/report", status_code=202)
async def report(request: tools.ReportRequest, jobs: TheJobs) -> JobStatus:
    """Start a report on an encounter."""
    return await _start(jobs, request.checked_call)


@router.post("/fix", status_code=202)
async def fix(request: tools.FixRequest, jobs: TheJobs) -> JobStatus:
    """Start a search for the smallest changes that remove a finding."""
    return await _start(jobs, request.checked_call)


@router.post("/compare", status_code=202)
async def compare(request: tools.CompareRequest, jobs: TheJobs) -> JobStatus:
    """Start a comparison of two sets of rules."""
    return await _start(jobs, request.checked_call)


@router.post("/sweep", status_code=202)
async def sweep(request: tools.SweepRequest, jobs: TheJobs) -> JobStatus:
    """Start a sweep over a grid."""
    return await _start(jobs, request.checked_call)


@router.post("/tune", status_code=202)
async def tune(request: tools.TuneRequest, jobs: TheJobs) -> JobStatus:
    """Start a search for the values that come nearest a target."""
    return await _start(jobs, request.checked_call)


@router.post("/actions")
def actions(source: tools.ScriptedFight) -> list[str]:
    """List the actions whose outcomes can be asked for, once a script has been played."""
    return actions_ahead(source.fight())


@router.post("/outcomes", status_code=202)
async def outcomes(request: tools.OutcomesRequest, jobs: TheJobs) -> JobStatus:
    """Start to work out what one action does."""
    return await _start(jobs, request.checked_call)


@router.post("/publish", status_code=202)
async def publish(request: tools.PublishRequest, jobs: TheJobs) -> JobStatus:
    """Start to make the zip of a page on which anybody can play."""
    return await _start(jobs, request.checked_call)


@router.get("/jobs")
async def list_jobs(jobs: TheJobs) -> list[JobStatus]:
    """List the recent jobs, the newest first."""
    return [run.status() for run in jobs.newest_first()]


@router.get("/jobs/{job_id}")
async def job_status(job_id: str, jobs: TheJobs) -> JobStatus:
    return jobs.find(job_id).status()


@router.post("/jobs/{job_id}/cancellation")
async def cancel_job(job_id: str, jobs: TheJobs) -> JobStatus:
    """Stop a job. The same sweep, tuning or comparison will go on from where it stopped."""
    run = jobs.find(job_id)
    run.job.cancel()
    return run.status()


@router.get("/jobs/{job_id}/files/{name}", response_class=Response)
async def job_file(job_id: str, name: str, jobs: TheJobs) -> Response:
    output = jobs.find(job_id).output
    if output is None or name not in output.files:
        raise MissingError(f"this job has no file called {name!r}.")
    headers = {"content-security-policy": _SELF_CONTAINED}
    return Response(output.files[name], headers=headers, media_type=_TYPES[PurePath(name).suffix])


async def _start(jobs: RecentRuns, checked: Callable[[], ToolCall]) -> JobStatus:
    return jobs.start(await off_loop(checked)).status()


@pages.get("")
def workbench(request: Request) -> Response:
    """Draw the page, whose script takes the encounter from `?example=NAME` or `?saved=ID`."""
    saved, systems = list_encounters(), installed_systems()
    return page(
        request,
        "workbench/page.html",
        offers=systems,
        saved=saved,
        journeys=catalogue()[0],
        most_cells=MAX_CELLS,
    )


@pages.get("/jobs/{job_id}")
async def result(request: Request, job_id: str, jobs: TheJobs) -> Response:
    job = jobs.find(job_id)
    if job.output is None:
        raise MissingError("this job has no result.")
    context = {"job": job, "scales": SCALES, **job.output.shown}
    context |= {"key_in_words": key_in_words, "value_in_words": value_in_words}
    return await off_loop(page, request, f"workbench/{job.call.tool}.html", **context)

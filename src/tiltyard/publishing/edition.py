"""What one published page offers: its encounters and journeys, each written out in full."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import chdir, suppress
from hashlib import sha256
from itertools import count
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from pydantic import BaseModel

from tiltyard.engine.errors import InputError
from tiltyard.engine.prompts import Roll
from tiltyard.engine.seats import playable_sides
from tiltyard.fight.fight import Fight
from tiltyard.files import registry
from tiltyard.files.encounter import Encounter, load, locate
from tiltyard.journeys.journey import Journey
from tiltyard.journeys.reader import is_journey, load_journey, locate_journey, shipped_journeys

_QUESTIONS_TRIED = 30

Subject = tuple[str, Encounter | Journey]
"""Something to publish, with the name of its file or example."""


class PublishedFight(BaseModel, defer_build=True):
    """All that is needed to replay and review a fight of a published page."""

    encounter: dict[str, Any]
    ahead: Journey | None = None


class Place(NamedTuple):
    name: str
    stop: int | None


class Edition(BaseModel, defer_build=True):
    title: str
    encounters: dict[str, dict[str, Any]] = {}
    journeys: dict[str, Journey] = {}
    places: dict[str, Place] = {}
    """Where each fight is, by its `mark`."""
    for_hot_seat: list[str] = []
    """The encounters in which people can play more than one side."""
    has_reports: bool = False
    system_files: list[tuple[str, str]] = []
    """Designers' files in the order in which to run them, each with the folder to run it from."""

    @classmethod
    def of(cls, subjects: Iterable[Subject], title: str | None = None) -> "Edition":
        edition, titles, games = cls(title=""), [], set()
        for stem, subject in subjects:
            name = _free_name(stem, {*edition.encounters, *edition.journeys})
            if isinstance(subject, Journey):
                edition.journeys[name] = subject
                places = {
                    mark(subject.stops[at].fresh, subject.ahead(at)): Place(name, at)
                    for at in reversed(subject.fights())
                }
            else:
                edition.encounters[name] = subject.to_dict() | {"title": subject.title}
                places = {mark(subject, None): Place(name, None)}
                edition.for_hot_seat += [name] * (len(playable_sides(subject.game)) > 1)
            edition.places = places | edition.places
            titles.append(subject.title)
            games.add(registry.system(subject.system).title)
        common = games.pop() if len(games) == 1 else "Take up the challenge"
        edition.title = title or (common if titles[1:] else titles[0])
        return edition

    @property
    def systems(self) -> list[str]:
        names = [one["system"] for one in self.encounters.values()]
        return list(dict.fromkeys([*names, *(one.system for one in self.journeys.values())]))

    def encounter(self, name: str) -> Encounter:
        return Encounter.from_dict(self.encounters[name], name)

    def every_encounter(self) -> Iterator[Encounter]:
        yield from map(self.encounter, self.encounters)
        for journey in self.journeys.values():
            yield from (journey.stops[at].fresh for at in journey.fights())

    def fight(self, marked: str) -> PublishedFight | None:
        if marked not in self.places:
            return None
        name, stop = self.places[marked]
        if stop is None:
            return PublishedFight(encounter=self.encounters[name])
        journey = self.journeys[name]
        return PublishedFight(
            encounter=journey.stops[stop].encounter or {}, ahead=journey.ahead(stop)
        )


def open_edition(code: Path) -> Edition:
    """Read what was published, and run its designers' files."""
    edition = Edition.model_validate_json((code / "edition.json").read_bytes())
    for folder, file in edition.system_files:
        with chdir(code / folder):
            registry.register_file(Path(file))
    return edition


def mark(encounter: Encounter, ahead: Journey | None) -> str:
    """Digest an encounter less its wear, and the stops that it is played for.

    Defaults are left out, as later versions add some.
    """
    fields = encounter.game.setup.model_dump(mode="json", exclude={"spent"}, exclude_defaults=True)
    fields["title"] = encounter.title
    if ahead:
        fields["ahead"] = [
            mark(stop.fresh, None) if stop.encounter else [stop.title, stop.detail]
            for stop in ahead.stops
        ]
    return sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:12]


def random_play(encounter: Encounter) -> Iterator[Fight]:
    """Yield a fight at each of its first few questions, to see what its rules make use of."""
    fight, rng = Fight(encounter, seed=0), Random(0)
    for _ in range(_QUESTIONS_TRIED):
        yield fight
        if fight.over:
            return
        if isinstance(fight.question, Roll):
            fight.roll()
        else:
            fight.act(fight.pending[0].seat, rng.choice(fight.pending[0].actions))


def subject_called(name: str) -> Subject:
    """Read an encounter or a journey, from a file or by its name."""
    try:
        return locate(name).stem, load(name)
    except InputError:
        if not is_journey(name):
            raise
    return locate_journey(name).stem, load_journey(locate_journey(name))


def every_example() -> Iterator[Subject]:
    """Yield the examples and journeys that come with each system, and none of the user's own."""
    for system in registry.system_names():
        for number, (name, file) in enumerate(registry.examples(system).items()):
            # An example that a variant inherits need not suit it.
            with suppress(*([InputError] if number else [])):
                yield name, load(file)
        yield from ((name, load_journey(file)) for name, file in shipped_journeys(system).items())


def _free_name(stem: str, taken: set[str]) -> str:
    """Make a name that is safe in an address and as a file's."""
    name = re.sub(r"[^a-z0-9]+", "-", stem.lower()).strip("-")[:60] or "fight"
    return next(one for n in count(1) if (one := f"{name}-{n}" if n > 1 else name) not in taken)

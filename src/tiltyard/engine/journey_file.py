"""The shape of a journey file. What a system's own models check is left as plain tables here."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator

from tiltyard.engine.setup import Model, Name, Title
from tiltyard.engine.text import fold, is_control

Table = dict[str, Any]

MOST_STOPS = 100
KINDS = ("fight", "find", "rest")


def _one_paragraph(text: str) -> str:
    words = " ".join(text.split())
    if any(map(is_control, words)):
        raise ValueError("it cannot hold control characters")
    return words


Prose = Annotated[str, Field(max_length=2000), AfterValidator(_one_paragraph)]
Heading = Annotated[Title, Field(min_length=1)]


class WrittenStop(Model):
    about: Prose = ""


class WrittenFight(WrittenStop):
    """Any other key, such as a map, is the encounter's."""

    model_config = Model.model_config | {"extra": "allow"}

    fight: Heading
    foes: list[Table] = Field(min_length=1)
    party: list[Table] = Field(default_factory=list)
    """By `name`: the fields, such as a place to stand, that a member has for this fight only."""
    rules: Table = Field(default_factory=dict)


class WrittenFind(WrittenStop):
    find: Heading
    who: Name | None = None
    gains: Table = Field(min_length=1)


class WrittenRest(WrittenStop):
    rest: Heading


WRITTEN_STOPS: dict[str, type[WrittenStop]] = dict(
    zip(KINDS, (WrittenFight, WrittenFind, WrittenRest), strict=True)
)


class WrittenJourney(Model):
    system: str
    title: Title = ""
    about: Prose = ""
    rules: Table = Field(default_factory=dict)
    revive: dict[str, Annotated[int, Field(ge=1)]] = Field(default_factory=dict)
    party: list[Table] = Field(min_length=1)
    stops: list[Table] = Field(min_length=1, max_length=MOST_STOPS)

    @model_validator(mode="after")
    def _party_is_one_side(self) -> "WrittenJourney":
        for number, member in enumerate(self.party, start=1):
            if not isinstance(member.get("name"), str):
                raise ValueError(f"member {number} of the party needs a name, in quotes")
            if "count" in member:
                raise ValueError("a party has no counts: list each member by name")
            if fold(str(member.get("side"))) != fold(str(self.party[0].get("side"))):
                first = self.party[0]["name"]
                raise ValueError(f"{member['name']!r} and {first!r} must be on the same side")
        return self

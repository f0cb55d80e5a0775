"""What a combat system is: a pure state machine, with optional hooks."""

import inspect
from abc import abstractmethod
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

from tiltyard.engine.board import UNKNOWN, Board, Meter, Piece, by_sides, latest_roll
from tiltyard.engine.errors import InputError, listing
from tiltyard.engine.events import Tell, ignore
from tiltyard.engine.forms import FormHints
from tiltyard.engine.names import fold, match
from tiltyard.engine.prompts import Action, Choice, Machine, State
from tiltyard.engine.setup import Combatant, Setup
from tiltyard.engine.steps_up import one_step_up
from tiltyard.engine.wording import side_label

if TYPE_CHECKING:
    from random import Random

    from rich.console import RenderableType

    from tiltyard.engine.outline import Outline
    from tiltyard.engine.printables import Printable
    from tiltyard.engine.studies import Study
    from tiltyard.engine.view import View

SetupModel = TypeVar("SetupModel", bound=Setup)

Style = Callable[[Any, Choice], Action]
"""A fixed way to play. It is given the state; inside a scene, the scene's state alone."""

_MOST_FOES_NAMED = 3


class Emblem(NamedTuple):
    """A system's arms. Their tincture is also the accent of its pages."""

    tincture: Literal["gules", "azure", "vert", "or", "purpure", "teal"]
    charge: str
    """An SVG path within a square of 40, filled by the even-odd rule."""


class Gauge(NamedTuple):
    """A figure that runs down from a known top, such as 4 HP of 9."""

    left: int
    whole: int


class Rearrangement(NamedTuple):
    """A game master's change to the scenery, such as shutting a door."""

    text: str
    """Its line in a script, after `gm`."""
    label: str
    told: str
    """What follows "The game master" in the log."""
    state: Hashable
    refusal: str = ""
    """Why it cannot be made now."""


class Game(Machine[State], Generic[SetupModel, State]):
    """A system's rules, bound to one encounter.

    Beside its module a system may keep `rulebook.md`, `examples/*.toml`, `content/*.toml`,
    and `board.css` for what `draw_html` draws.
    """

    title: ClassVar[str]
    summary: ClassVar[str] = ""
    credit: ClassVar[str] = ""
    emblem: ClassVar[Emblem | None] = None
    setup_model: ClassVar[type[Setup]] = Setup
    form_hints: ClassVar[FormHints] = FormHints()
    default_example: ClassVar[str] = ""
    example: ClassVar[str] = ""
    """For a system in one file: an encounter's TOML, in place of `examples/`."""
    rules_version: ClassVar[int] = 1
    """Raise it when a rule is corrected."""
    styles: ClassVar[Mapping[str, str]] = {}
    """The name and description of each `style`. A closing `N` in a name stands for a number."""
    typical_numbers: ClassVar[tuple[int, ...]] = (10,)
    """What a report tries as the `N` of a style."""
    minor_events: ClassVar[tuple[str, ...]] = ()
    """The class names of the events that a recap leaves out first when it is short of room."""
    whereabouts: ClassVar[tuple[str, ...]] = ()
    """The `correctable` fields that a game master's move sets, in the order they are written."""
    takes_newcomers: ClassVar[bool] = False
    """Whether it has the `joined` hook."""
    map_files: ClassVar[tuple[str, ...]] = ()
    """The suffixes of the files that `import_map` reads."""
    lasting: ClassVar[tuple[str, ...]] = ()
    """The `correctable` whole numbers, such as HP, that a journey carries from fight to fight."""
    damage_figure: ClassVar[str | None] = None
    """The figure of `status` that damage is counted in, if its name or its kind does not say so."""
    resting_place: ClassVar[str] = "Resting place"
    """What a journey calls a stop that restores them."""

    def __init__(self, setup: SetupModel) -> None:
        self.setup = setup
        self.names = tuple(combatant.name for combatant in setup.combatants)
        self.sides = tuple(dict.fromkeys(combatant.side for combatant in setup.combatants))
        self.side_of = tuple(self.sides.index(combatant.side) for combatant in setup.combatants)
        """Each seat's index in `sides`."""

    @abstractmethod
    def start(self, tell: Tell) -> State:
        """The first state."""

    @classmethod
    def folder(cls) -> Path:
        return Path(inspect.getfile(cls)).parent

    @classmethod
    def attribution(cls) -> str:
        """The author's name, which goes wherever their rules do."""
        words = cls.credit.strip()
        if words and "unofficial" not in words.casefold():
            return f"{words.rstrip('.')}. This version is unofficial."
        return words

    # Hooks for showing a fight.

    def status(self, state: State, seat: int) -> dict[str, Any]:
        """A combatant's changing figures, as JSON values."""
        return {}

    def key_figures(self, view: "View", seat: int) -> dict[str, Any]:
        """The figures that a player's page always shows, by label: JSON values or `Gauge`s."""
        return self.status(view.state, seat)

    def describe_goal(self, side: int) -> str:
        """One line that tells a new player on this side how to win."""
        return f"Beat {name_foes(self, side)}. {self.summary}".strip()

    def describe_commitment(self, view: "View", seat: int) -> str:
        """What a combatant is bound to do, such as "heavy goes off next round", if anything."""
        return ""

    def sheet(self, seat: int) -> dict[str, Any]:
        """A combatant's fixed figures, as JSON values."""
        return self.setup.combatants[seat].model_dump(mode="json", exclude={"name"})

    def board(self, view: "View") -> Board:
        """What the terminal and the browser draw, unless `draw` or `draw_html` has its own way."""
        pieces = [_plain_piece(self, view, seat) for seat in range(len(self.names))]
        return Board(by_sides(self.side_of, pieces), latest_roll(view))

    def draw(self, view: "View", considering: Action | None = None) -> "RenderableType | None":
        """The fight as a terminal shows it, with a preview of the action being considered."""
        return None

    def draw_html(self, view: "View") -> str | list[str] | None:
        """The fight as a browser shows it: HTML with names escaped. See `engine/markup.py`."""
        return None

    def backdrop(self) -> bytes | None:
        """A WebP picture for the board's `<image data-backdrop>`. A browser fetches it once."""
        return None

    def draw_sheet(self, seat: int) -> "RenderableType | None":
        return None

    @classmethod
    def printables(cls) -> Sequence["Printable"]:
        """What `tiltyard print` offers for this system."""
        return ()

    def describe(self, view: "View", seat: int, action: Action) -> str:
        """A few words beside a legal action in a menu."""
        return ""

    def why_not(self, view: "View", seat: int, text: str) -> str | None:
        """A sentence on why `text`, which is not among the legal actions, is not."""
        return None

    def warnings(self) -> list[str]:
        """What is legal in this encounter, but probably not what its writer wants."""
        return []

    def plays_itself(self, seat: int) -> bool:
        """Whether the rules make all of this seat's choices, so that nobody need sit there."""
        return False

    def possible_states(self, seen: State, seats: Collection[int]) -> Mapping[State, float] | None:
        """The chance of each state that `seen_by` shows as `seen`. None: find them by playing."""
        return None

    # Hooks for a game master's corrections. Each may refuse with an `InputError`.

    def is_out(self, state: State, seat: int) -> bool:
        """Whether a combatant has left the fight, and so cannot be corrected."""
        return False

    def correctable(self, state: State, seat: int) -> dict[str, Any]:
        """The figures of `status` that can be set now. None of them may betray a secret."""
        return {}

    def allowed(self, seat: int, field: str) -> Sequence[Any] | None:
        """What such a figure may be set to: a `range`, some choices, or None for any word."""
        return None

    def start_with(self, figures: Mapping[int, Mapping[str, Any]], tell: Tell) -> State:
        """The first state, with some seats' lasting figures set, as in a journey's later fights."""
        state = self.start(tell)
        for seat, changes in figures.items():
            state = self.corrected(state, seat, changes, ignore)
        return state

    def corrected(self, state: State, seat: int, changes: Mapping[str, Any], tell: Tell) -> State:
        """The state with `allowed` values set, and with all that the rules make of them."""
        raise InputError(f"{self.title} does not let a game master change a value.")

    def without(self, state: State, seat: int, tell: Tell) -> State:
        """The state with a combatant out. Its seat stays, and nobody else loses a turn."""
        raise InputError(f"{self.title} does not let a game master remove a combatant.")

    def listed(self, newcomer: Combatant) -> Combatant:
        """A newcomer as the enlarged encounter lists it, had it been there from the start."""
        return newcomer

    def joined(self, state: State, newcomer: Combatant, tell: Tell) -> State:
        """Asked of the enlarged game: a state of the smaller one, with the last seat filled."""
        raise InputError(f"{self.title} does not let a game master add a combatant.")

    def rearrangements(self, state: State) -> Sequence[Rearrangement]:
        """Every change to the scenery, with a `refusal` on those that cannot be made now."""
        return ()

    # A hook for maps.

    @classmethod
    def import_map(
        cls, data: bytes, source: str, tokens: Sequence[tuple[int, int]] = ()
    ) -> dict[str, Any]:
        """A playable encounter, short of its `system`, from one of the `map_files`.

        Given `tokens`, each a side's index and a size, its combatants are just their `whereabouts`.
        """
        raise InputError(f"{source}: {cls.title} does not import maps.")

    # Hooks for journeys.

    def stocks(self, seat: int) -> dict[str, int]:
        """The `lasting` figures of a combatant who is fresh."""
        fresh = self.status(self.start(ignore), seat)
        return {figure: fresh[figure] for figure in self.lasting}

    @classmethod
    def outline_journey(cls, rng: "Random", stretches: int) -> "Outline | None":
        """A journey to be generated, if the system can make one up."""
        return None

    # Hooks for bots and the solver.

    def style(self, name: str, number: int | None) -> Style:
        """The style that `styles` lists as `name`, with `number` for its `N`."""
        raise NotImplementedError(f"{type(self).__name__} lists the style {name} but has no code")

    def round_limit(self) -> int:
        """After this many rounds a fight that bots play out is cut off, with its result unknown."""
        return 1000

    def no_winner_worth(self, side: int) -> float:
        """A side's score for a draw or an endless fight. The sides' worths sum to 1."""
        return 1 / len(self.sides)

    def evaluate(self, state: State, side: int) -> float | None:
        """A quick guess at a side's score, from 0 to 1, from which a plain game's bot learns."""
        return None

    def candidates(self, state: State, choice: Choice) -> Sequence[Action]:
        """The legal actions that the bot considers, best guess first."""
        return choice.actions

    def clashes(self, state: State, choice: Choice, sealed: Mapping[int, Action]) -> set[Action]:
        """The plans that would foil one that a friend has sealed. Advice puts them last."""
        return set()

    def every_action(self) -> Collection[Action] | None:
        """All that could ever be legal, for numbering. None: find it by playing at random."""
        return None

    # Hooks for the report and for balancing.

    def unread_fields(self, seat: int) -> dict[str, str]:
        """The fields of this combatant that the rules never read, each with a clause on why not."""
        return {}

    def one_more(self, seat: int) -> dict[str, Any]:
        """Each of a combatant's stats, one step higher. By default, every whole number and die."""
        return one_step_up(self.setup.combatants[seat])

    def studies(self) -> Sequence["Study"]:
        """The tables and maps that only this system's report has."""
        return ()


AnyGame = Game[Any, Any]


def _plain_piece(game: AnyGame, view: "View", seat: int) -> Piece:
    """Show a combatant's `status`, with a bar for each figure that is also a `Gauge`."""
    unknown = {key: UNKNOWN for its, key in sorted(view.unknown) if its == seat}
    key_figures = game.key_figures(view, seat).items()
    wholes = {fold(label): one.whole for label, one in key_figures if isinstance(one, Gauge)}
    meters = [
        Meter(key.replace("_", " "), value, "bar", wholes.get(fold(key)))
        for key, value in {**game.status(view.state, seat), **unknown}.items()
        if value is not None
    ]
    return Piece(seat, meters, active=seat in view.waiting, out=game.is_out(view.state, seat))


def name_foes(game: AnyGame, side: int) -> str:
    """Names a side's opponents: one by one if they are few, and otherwise by their sides."""
    foes = [name for name, its in zip(game.names, game.side_of, strict=True) if its != side]
    sides = [f"the {side_label(name)}" for its, name in enumerate(game.sides) if its != side]
    return listing(foes if len(foes) <= _MOST_FOES_NAMED else sides, "and")


def seat_called(game: AnyGame, name: str) -> int:
    return game.names.index(match(name, game.names, "combatant called"))

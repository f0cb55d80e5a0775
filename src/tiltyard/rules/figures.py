"""Figures: the things that change in a fight, each declared once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, get_args, get_origin

from pydantic import Field

from tiltyard import engine
from tiltyard.engine import board
from tiltyard.engine.errors import nearest, suggest
from tiltyard.engine.wording import label_for

Bound = int | Callable[[Any], int] | None
"""A number, or a function of the game for one that depends on the house rules."""
Shown = board.Shown | None
WearsOff = Literal["turn-start", "turn-end", "round-start"] | None

_BETWEEN_ROUNDS = 'Use "round-start", which comes as soon as a round has ended'
_TAKEN = ("name", "side", "count", "seat", "sheet", "out", "answers", "figures", "limits")


class UnreadError(RuntimeError):
    """A figure has no value. `getattr` with a default would swallow an `AttributeError`."""


@dataclass(frozen=True)
class Declaration:
    start: Any
    least: Bound = 0
    most: Bound = None
    shown: Shown = "number"
    label: str = ""
    on_sheet: str = ""
    """The description of the encounter's field that gives its first value, if there is one."""
    secret: bool = False
    is_resource: bool = False
    is_derived: bool = False
    """Whether the sheet may leave it out, for `Rules.first_figures` to work out."""
    lasts: bool = False
    vital: bool = False
    wears_off: WearsOff = None
    is_cards: bool = False
    words: tuple[str, ...] = ()
    """The choices of a figure that is annotated as a `Literal`."""
    required: bool = False

    @property
    def is_number(self) -> bool:
        return isinstance(self.start, int)

    def bounded(self, name: str, game: Any) -> "Declaration":
        """Work out any bounds that are functions, for a game whose figures have no values yet."""
        if not (callable(self.least) or callable(self.most)):
            return self
        try:
            least, most = (one(game) if callable(one) else one for one in (self.least, self.most))
        except UnreadError as error:
            raise TypeError(
                f"the bounds of {name} are fixed before the fight, so they cannot read a figure. "
                "Use min() or max() where it is set"
            ) from error
        return replace(self, least=least, most=most)


def Figure(  # noqa: N802 (it is used as Pydantic's Field is)
    start: Any,
    *,
    least: Bound = 0,
    most: Bound = None,
    shown: Shown = "number",
    label: str = "",
    on_sheet: str = "",
    secret: bool = False,
    required: bool = False,
) -> Any:
    """Declare something that changes: a number, a switch, a word, a combatant or a tuple of them.

    A number that is set beyond `least` or `most` stops there. With `on_sheet`, a description, an
    encounter may give each combatant a first value of its own, and must if it is `required`. A
    `secret` figure is known only to its owner, or to nobody if it is the game's.
    """
    return Declaration(start, least, most, shown, label, on_sheet, secret, required=required)


def Resource(  # noqa: N802
    start: int | None,
    description: str = "",
    *,
    least: int = 0,
    most: int = 999,
    vital: bool = False,
    lasts: bool = True,
    shown: Shown = "bar",
    label: str = "",
) -> Any:
    """Declare a number that begins full, at the value on the combatant's sheet, and runs down.

    It never rises above that value, and a journey carries it from fight to fight if it `lasts`. A
    combatant is out while a `vital` one is at 0. With no `description` it is not on the sheet. With
    a `start` of None, the rules work it out in `first_figures`.
    """
    if least < 0:
        raise TypeError(f"a Resource stops at 0. To go below, use Figure({start}, least={least})")
    declared = Declaration(start or 0, least, most, shown, label, description, vital=vital)
    return replace(declared, is_resource=True, is_derived=start is None, lasts=lasts)


def Condition(wears_off: WearsOff = None, *, most: int = 99, label: str = "") -> Any:  # noqa: N802
    """Declare a state that a combatant is in, such as burning.

    Annotated as an `int`, it loses 1 each time it `wears_off`. As a `bool` it goes at once.
    """
    return Declaration(0, 0, most, "badge", label, wears_off=wears_off)


def Cards(*, shown: Shown = "number", label: str = "") -> Any:  # noqa: N802
    """Declare a secret pile of cards, such as a hand.

    Everybody knows how many it holds, and which cards are in all such piles together.
    """
    return Declaration((), shown=shown, label=label, secret=True, is_cards=True)


def take_declarations(cls: type[Any]) -> dict[str, Declaration]:
    """Remove a new class's declarations from it, and return them with those that it inherits."""
    found: dict[str, Declaration] = {}
    for base in reversed(cls.__mro__[1:]):
        found |= vars(base).get("figures", {})
    for name, declared in list(vars(cls).items()):
        if isinstance(declared, Declaration):
            delattr(cls, name)
            found[name] = _annotated(name, declared, cls.__annotations__.get(name))
            _check(cls, name, found[name])
        elif name in found and not found[name].on_sheet and isinstance(declared, int | str | tuple):
            # A subclass gives an inherited figure another first value.
            found[name] = replace(found[name], start=declared)
            if not issubclass(cls, engine.Model):
                delattr(cls, name)
    return found


def _annotated(name: str, declared: Declaration, annotation: Any) -> Declaration:
    declared = replace(declared, label=declared.label or label_for(name))
    if annotation in (bool, "bool") or isinstance(declared.start, bool):
        shown: Shown = declared.shown and "badge"
        return replace(declared, start=bool(declared.start), least=0, most=1, shown=shown)
    words = get_args(annotation) if get_origin(annotation) is Literal else ()
    return replace(declared, words=words)


def _check(cls: type[Any], name: str, declared: Declaration) -> None:
    start, is_combatants = declared.start, issubclass(cls, engine.Model)
    if name.startswith("_") or name in _TAKEN:
        raise TypeError(f"a figure cannot be called {name}. Choose another name")
    if isinstance(start, list | dict | set):
        raise TypeError(f"the figure {name} cannot be a list or a table. Use a tuple, such as ()")
    if type(start) not in (int, bool, str, tuple, type(None)):
        kinds = (
            "Count in whole numbers" if isinstance(start, float) else "Use a plain word or tuple"
        )
        raise TypeError(f"the figure {name} cannot be {start!r}. {kinds}")
    if is_combatants and name not in cls.__annotations__:
        raise TypeError(f"the figure {name} needs its type, as in {name}: int = ...")
    begins = type(start) is int and not (declared.is_derived or declared.required)
    if begins and isinstance(declared.least, int) and declared.start < declared.least:
        raise TypeError(f"{name} begins at {start}, below its least. Add least={start}")
    if begins and isinstance(declared.most, int) and declared.start > declared.most:
        raise TypeError(f"{name} begins at {start}, above its most. Add most={start}")
    for option, kind in (("shown", Shown), ("wears_off", WearsOff)):
        known = get_args(get_args(kind)[0])
        if (given := getattr(declared, option)) not in (*known, None):
            hint = _BETWEEN_ROUNDS if given == "round-end" else suggest(given, known)
            raise TypeError(f"{name} cannot have {option}={given!r}. {hint}")
    if not is_combatants and (declared.is_resource or declared.wears_off or declared.on_sheet):
        raise TypeError(
            f"{name} belongs in a class of combatants. The game can have a plain Figure"
        )


class Limits:
    """What one figure of one combatant, or of the game, may be set to."""

    __slots__ = ("declared", "kind", "least", "most", "name", "vital", "watch")

    def __init__(self, name: str, declared: Declaration, first: Any) -> None:
        # A resource's own bounds are those of its sheet.
        bounds: Any = (0, first) if declared.is_resource else (declared.least, declared.most)
        self.least, self.most = bounds
        self.name, self.vital, self.declared = name, declared.vital, declared
        self.kind = type(declared.start) if declared.is_number else None
        self.watch: Callable[[int, int, int], None] | None = None
        """It is told the owner's seat, and the figure before and after each change."""

    def set(self, values: dict[str, Any], value: Any) -> None:
        if self.kind is None:
            values[self.name] = self._kept(value)
            return
        if not isinstance(value, int):
            hint = ". Divide with //, or use round()" if isinstance(value, float) else ""
            kind = "True or False" if self.kind is bool else "a whole number"
            raise TypeError(f"{self.name} is {kind}, and cannot be {value!r}{hint}")
        if self.least is not None and value < self.least:
            value = self.least
        elif self.most is not None and value > self.most:
            value = self.most
        if self.watch:
            self.watch(values["seat"], values[self.name], value)
        # Somebody who has fled does not come back for taking a wound.
        if self.vital and not (value and values[self.name]):
            values["out"] = not value
        values[self.name] = self.kind(value)
        if self.vital and not all(
            values[name] for name, one in values["limits"].items() if one.vital
        ):
            values["out"] = True

    def _kept(self, value: Any) -> Any:
        if isinstance(value, str):
            if (words := self.declared.words) and value not in words:
                raise ValueError(f"{self.name} cannot be {value!r}. {suggest(value, words)}")
        elif isinstance(self.declared.start, str) and not isinstance(value, int | None):
            raise TypeError(f"{self.name} is a word, and cannot be {value!r}")
        elif not (value is None or isinstance(value, tuple | list | int | Combatant)):
            raise unkept(value)
        return tuple(value) if isinstance(value, list) else value


def unkept(value: Any) -> TypeError:
    if isinstance(value, Iterator):
        return TypeError(
            f"a {type(value).__name__} object can be read only once, so it cannot be a figure or "
            "an order of turns. Put list(...) round it"
        )
    return TypeError(
        f"{value!r} cannot be kept in a figure, or be handed to go_to. "
        "Keep a whole number, a word, a combatant, or a tuple of those"
    )


def undeclared(owner: Any, name: str) -> AttributeError:
    remedy = f"Declare it in {type(owner).__name__}, as in {name}: int = Figure(0)"
    if name in getattr(owner, "combatant_figures", ()):
        return _a_combatants(name)
    if name in getattr(type(owner), "model_fields", ()):
        value = getattr(owner.sheet, name)
        declared = f'{name}: {type(value).__name__} = Figure({value!r}, on_sheet="What it is.")'
        remedy = f"Make the field a figure, as in {declared}"
    if name == "combatants":
        remedy = "List a summons in the encounter, and keep it out until it is called"
    if not hasattr(owner, name) and (near := nearest(name, owner.figures)):
        remedy = f"Did you mean {near}?"
    return AttributeError(f"{name} is not a figure, so the rules cannot change it. {remedy}")


def _a_combatants(name: str) -> AttributeError:
    return AttributeError(f"{name} is a combatant's, not the game's. Say whose, as in me.{name}")


def unread(owner: Any, name: str) -> Exception:
    """The error for an attribute that a combatant or a game does not have."""
    if name in owner.figures:
        return UnreadError(f"the figure {name} has no value here. Read it through game.at(state)")
    if isinstance(getattr(type(owner), name, None), property):
        # Python has dropped the error that the property raised, so raise it again.
        object.__getattribute__(owner, name)
    if name in getattr(type(owner), "combatant_figures", ()):
        return _a_combatants(name)
    if hasattr(type(owner), "setup_model") and "setup" not in vars(owner):
        return AttributeError("__init__ must begin with super().__init__(setup)")
    near = (
        nearest(name, [*vars(owner), *(one for one in dir(type(owner)) if one[0] != "_")])
        if name[0] != "_"
        else ""
    )
    return AttributeError(
        f"{type(owner).__name__} has no {name}" + (f". Did you mean {near}?" if near else "")
    )


class FigureModel(engine.Model):
    """A table that declares figures, such as a character class whose numbers a combatant takes."""

    figures: ClassVar[dict[str, Declaration]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        """This runs before Pydantic collects the fields, so each figure becomes one."""
        super().__init_subclass__(**options)
        own = [name for name, value in vars(cls).items() if isinstance(value, Declaration)]
        cls.figures = take_declarations(cls) | vars(cls).get("figures", {})
        for name in own:
            setattr(cls, name, _field(cls.figures[name]))
            if cls.figures[name].is_derived:
                cls.__annotations__[name] = int | None

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        """An encounter may give only the figures that are on the sheet."""
        super().__pydantic_init_subclass__(**options)
        for name in (name for name, one in cls.figures.items() if not one.on_sheet):
            cls.model_fields.pop(name, None)


class Combatant(engine.Combatant, FigureModel):
    """A combatant's sheet and figures. In the rules, its figures can be set like any attribute."""

    figures: ClassVar[dict[str, Declaration]] = {
        "out": Declaration(False, 0, 1, shown=None, label="Out")
    }

    if TYPE_CHECKING:
        out: bool = False
        """Whether it has left the fight. It then takes no turns, and is nobody's foe."""

        @property
        def seat(self) -> int:
            """Its place in the encounter, counted from 0."""

        @property
        def sheet(self) -> Self:
            """The combatant as the encounter gives it, with every resource full."""

        def __setattr__(self, name: str, value: Any) -> None: ...


def _field(declared: Declaration) -> Any:
    bounds: dict[str, Any] = {}
    if type(declared.start) is int:
        limits = {"ge": 1 if declared.vital else declared.least, "le": declared.most}
        bounds = {key: bound for key, bound in limits.items() if isinstance(bound, int)}
    if declared.required:
        return Field(description=declared.on_sheet, **bounds)
    default = None if declared.is_derived else declared.start
    return Field(default=default, description=declared.on_sheet, **bounds)


def in_play(sheet: Combatant, seat: int) -> Any:
    """A copy of a frozen sheet, with room for figures that the rules can set."""
    one = _playing_class(type(sheet)).model_construct()
    vars(one).update(vars(sheet), seat=seat, sheet=sheet, limits={})
    for name in sheet.figures:
        vars(one).pop(name, None)
    return one


@cache
def _playing_class(sheet: type[Combatant]) -> type[Combatant]:
    def set_figure(self: Any, name: str, value: Any) -> None:
        if (limits := self.limits.get(name)) is not None:
            limits.set(self.__dict__, value)
        elif self.limits or name in self.figures:
            raise undeclared(self, name)
        else:  # The game's `__init__` may add to a combatant what it has worked out.
            self.__dict__[name] = value

    def refuse(self: Any, name: str) -> None:
        raise unread(self, name)

    members = {
        "__getattr__": refuse,
        "__module__": sheet.__module__,
        "__setattr__": set_figure,
        "__eq__": object.__eq__,
        "__hash__": object.__hash__,
        "__str__": lambda self: self.name,
        "__repr__": lambda self: self.name,
    }
    return type(sheet.__name__, (sheet,), members)

"""Reading a system's class: its figures, actions, styles and model, and its clashes with ours."""

import inspect
from typing import Any, TypeVar, get_args

from pydantic import Field, create_model

from tiltyard import engine
from tiltyard.engine.field_types import models_in
from tiltyard.engine.game import Game
from tiltyard.engine.health import usual_figure
from tiltyard.rules.actions import marked, written_methods
from tiltyard.rules.bytecode import codes_in, names_in
from tiltyard.rules.figures import (
    Combatant,
    Declaration,
    take_declarations,
)
from tiltyard.rules.flow import Flow

_SET_WHILE_RUNNING = {
    "names",
    "sides",
    "side_of",
    "setup",
    "rules",
    "combatants",
    "limits",
    *Flow.figures,
}

_NOT_TO_OVERRIDE = {*_SET_WHILE_RUNNING, "legal", "perform"}


def read_declarations(cls: Any, base: type) -> None:
    """Set on a new subclass of `base` all that follows from what it declares."""
    _refuse_clashes(cls, base)
    cls.figures = take_declarations(cls)
    inherited, cls.setup_model = cls.setup_model, _setup_model(cls)
    kinds = _combatant_classes(cls.setup_model, inherited)
    cls.combatant_figures = {name: one for kind in kinds for name, one in kind.figures.items()}
    for name in cls.figures.keys() & cls.combatant_figures.keys():
        raise TypeError(f"{name} is a figure both of the game and of a combatant. Rename one")
    _refuse_endless_conditions(cls)
    cls.lasting = tuple(name for name, one in cls.combatant_figures.items() if one.lasts)
    vital = (name for name, one in cls.combatant_figures.items() if one.vital)
    cls.damage_figure = cls.damage_figure or usual_figure(cls.combatant_figures) or next(vital, "")
    if cls.damage_figure not in ("", *cls.combatant_figures):
        raise TypeError(f"damage_figure is {cls.damage_figure!r}, which is no combatant's figure")
    cls.takes_newcomers = cls.takes_newcomers and not cls.duel
    styles = marked(cls, "style").values()
    described = {one.style: " ".join((one.__doc__ or "").split()) for one in styles}
    gone = {getattr(getattr(super(cls, cls), name, None), "style", "") for name in _removed(cls)}
    cls.styles = {name: about for name, about in cls.styles.items() if name not in gone}
    cls.styles |= described
    for name, method in written_methods(cls, cls.combatant_figures).items():
        setattr(cls, name, method)
    if cls.choose is not Flow.choose:
        cls._choose_action = cls.choose
    declared = (cls.figures | cls.combatant_figures).values()
    if any(one.secret for one in declared) or any(map(_passes_secret, vars(cls).values())):
        cls.has_secrets = True


def _passes_secret(method: object) -> bool:
    """Whether a method calls something with `secret=`, which its constants show."""
    constants = (one for code in codes_in(method) for one in code.co_consts)
    return any(isinstance(one, tuple) and "secret" in one for one in constants)


def _refuse_endless_conditions(cls: Any) -> None:
    """A condition that wears off with a turn would last for ever if nobody were given one."""
    theirs = [vars(base) for base in cls.__mro__ if not _is_ours(base)]
    rounds = [names_in(own["round"]) for own in theirs if "round" in own]
    if all("round" in names for names in rounds):
        return
    theirs += [own["round"].__globals__ for own in theirs if inspect.isfunction(own.get("round"))]
    functions = (one for own in theirs for one in own.values() if inspect.isfunction(one))
    if any({"waiting", "acting"} & {*names_in(one)} for one in functions):
        return
    for name, declared in cls.combatant_figures.items():
        if declared.wears_off in ("turn-start", "turn-end"):
            raise TypeError(
                f"{name} wears off at {declared.wears_off}, but round gives nobody a turn. "
                'Use wears_off="round-start", or write turn in place of round'
            )


def _is_ours(cls: type) -> bool:
    return cls.__module__.startswith(f"{__package__}.")


def _removed(cls: type) -> list[str]:
    """The actions and styles that a variant takes away, by setting them to None."""
    return [name for name, own in vars(cls).items() if own is None]


def _refuse_clashes(cls: type, base: type) -> None:
    """A designer's method or figure must not replace one of ours by accident."""
    if _is_ours(cls):
        return
    for name, own in vars(cls).items():
        ours = inspect.getattr_static(base, name, None)
        if name.startswith("__") or (ours is None and name not in _SET_WHILE_RUNNING):
            continue
        marks = {"action", "style"} & {*getattr(own, "__dict__", ())}
        is_method = inspect.isfunction(own)
        if isinstance(own, Declaration) or marks or (is_method and name in _NOT_TO_OVERRIDE):
            hint = f', with @action(verb="{name}")' if "action" in marks else ""
            raise TypeError(
                f"Rules already has a {name} of its own. Call yours something else{hint}"
            )
        if is_method and inspect.isfunction(ours):
            wanted, given = (list(inspect.signature(one).parameters) for one in (ours, own))
            if own.__code__.co_argcount != ours.__code__.co_argcount or "me" in {*given} - {
                *wanted
            }:
                raise TypeError(
                    f"Rules already has a {name}({', '.join(wanted)}). Give yours the same "
                    "parameters, or call it something else"
                )


def _setup_model(cls: Any) -> Any:
    """The inherited model of an encounter, narrowed to what this class declares."""
    annotations, fields = inspect.get_annotations(cls, eval_str=True), dict[str, Any]()
    if "rules" in vars(cls) and "rules" not in annotations:
        raise TypeError("name the class of house rules after a colon, as in rules: Options")
    if "setup_model" in vars(cls):
        return cls.setup_model
    bases = vars(cls).get("__orig_bases__", ())
    named = [kind for base in bases for kind in get_args(base) if not isinstance(kind, TypeVar)]
    inherited = cls.setup_model.model_fields["combatants"].annotation
    if cls.setup_model is Game.setup_model:
        inherited = tuple[Combatant, ...]
    combatants = annotations.get("combatants", tuple[named[0], ...] if named else inherited)  # type: ignore[valid-type]
    two = Field(min_length=2, max_length=2)
    field = (
        Field()
        if cls.setup_model is Game.setup_model
        else cls.setup_model.model_fields["combatants"]
    )
    fields["combatants"] = combatants, two if cls.duel else field
    if house_rules := annotations.get("rules"):
        fields["rules"] = house_rules, Field(default_factory=house_rules)
    narrows = named or cls.duel or house_rules or "combatants" in annotations
    if not narrows and cls.setup_model is not Game.setup_model:
        return cls.setup_model
    model = create_model("Encounter", __base__=cls.setup_model, __module__=cls.__module__, **fields)
    model.__qualname__ = f"{cls.__qualname__}.setup_model"  # Pickle finds it by this name.
    return model


def _combatant_classes(model: Any, inherited: Any) -> list[type[Combatant]]:
    kinds, parents = (
        [
            kind
            for kind in models_in(one.model_fields["combatants"].annotation)
            if issubclass(kind, engine.Combatant)
        ]
        for one in (model, inherited)
    )
    for kind in kinds:
        if not issubclass(kind, Combatant):
            raise TypeError(f"{kind.__name__} must be a subclass of tiltyard.rules.Combatant")
    if kinds and parents and not any(issubclass(kind, tuple(parents)) for kind in kinds):
        name = parents[0].__name__
        raise TypeError(
            f"{kinds[0].__name__} must be a subclass of {name}, which the parent's rules expect. "
            f"Get that class from the parent, as in inspect.getmodule(Parent).{name}"
        )
    return kinds  # type: ignore[return-value]

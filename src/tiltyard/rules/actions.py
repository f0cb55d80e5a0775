"""Actions and styles as a designer declares them, and the methods that are written from them.

Listing and performing actions is written out as Python text for each system. That text is both
what runs and what is compiled, so there is one account of which actions are legal.
"""

import inspect
import linecache
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar, overload

from tiltyard.engine.errors import suggest
from tiltyard.rules.figures import Declaration
from tiltyard.rules.flow import distinct

Method = TypeVar("Method", bound=Callable[..., Any])

_TARGETS = {"foe": "self.foes(me)", "ally": "self.allies(me)"}


class ActionRule(NamedTuple):
    method: str
    verb: str
    parts: dict[str, Callable[..., Any] | None]
    """Each parameter after `me`, with the function that lists its values."""
    when: Callable[..., Any] | None
    on_turn: bool
    summary: str


@overload
def action(method: Method, /) -> Method: ...
@overload
def action(
    *,
    when: Callable[..., Any] | None = None,
    verb: str = "",
    on_turn: bool = True,
    **parts: Callable[..., Any],
) -> Callable[[Method], Method]: ...
def action(
    method: Any = None,
    /,
    *,
    when: Any = None,
    verb: str = "",
    on_turn: bool = True,
    **parts: Any,
) -> Any:
    """Offer a method as an action. A player types its name, then each parameter after `me`.

    A parameter called `foe` is any standing foe, and `ally` any standing ally. For any other, give
    a function that lists its values: `dice=lambda me: range(1, me.poise + 1)`. That function, and
    `when`, may take `self`, `me` and the earlier parameters, by name. An action that is not
    `on_turn` is offered only where the rules ask for it by its verb.
    """

    def declare(method: Any) -> Any:
        name, names = method.__name__, list(inspect.signature(method).parameters)
        if names[:1] != ["self"] or not names[1:] or names[1] in (*_TARGETS, *parts):
            whole = ", ".join(dict.fromkeys(["self", "me", *names]))
            raise TypeError(f"an action is first given whoever takes it: def {name}({whole})")
        del names[:2]
        for part in set(names) - parts.keys() - _TARGETS.keys():
            raise TypeError(
                f"nothing says what {name}'s {part} can be. "
                f"Call it foe or ally, or write @action({part}=lambda me: [...])"
            )
        for part in parts.keys() - set(names):
            raise TypeError(f"@action lists values for {part}, but {name} has no such parameter")
        listed = {part: parts.get(part) for part in names}
        summary = (inspect.getdoc(method) or "").partition("\n")[0]
        method.action = ActionRule(
            name, verb or name.replace("_", "-"), listed, when, on_turn, summary
        )
        return method

    return declare(method) if method else declare


def style(method: Method) -> Method:
    """Offer a method as a fixed way to play, for `--policy`. Its docstring describes it.

    It takes `me`, and returns what it would like to do, best first: verbs, or tuples of a verb and
    its parts. The first that is legal is taken, or else the first legal action. With a further
    parameter it takes a number, as `hold-at-N` does.
    """
    numbered = len(inspect.signature(method).parameters) > 2
    vars(method)["style"] = method.__name__.replace("_", "-") + "-N" * numbered
    return method


def marked(cls: type, mark: str) -> dict[str, Any]:
    """The methods that are actions or styles, parents' first. An override keeps its mark."""
    return {name: one for name, one in _ever_marked(cls, mark) if getattr(cls, name) is not None}


def _ever_marked(cls: type, mark: str) -> Iterator[tuple[str, Any]]:
    members = (item for base in reversed(cls.__mro__) for item in vars(base).items())
    return ((name, one) for name, one in members if mark in getattr(one, "__dict__", ()))


def _unknown(verb: object, verbs: object, known: Sequence[str]) -> Exception:
    if isinstance(verbs, str):
        return TypeError(f"verbs go in a list, as in self.act(me, [{verbs!r}])")
    return ValueError(f"no action is called {verb!r}. {suggest(str(verb), known)}")


def written_methods(cls: type, conditions: Mapping[str, Declaration]) -> dict[str, Any]:
    """Write the methods that `Flow` leaves to be made from a system's declarations."""
    names: dict[str, Any] = {"__name__": cls.__module__, "distinct": distinct, "unknown": _unknown}
    # A parent's rules may still ask for an action that a variant has taken away.
    known = tuple(dict.fromkeys(one.action.verb for _, one in _ever_marked(cls, "action")))
    actions = [one.action for one in marked(cls, "action").values()]
    lines = [
        "def legal(self, me, verbs=()):",
        "    options = []",
        "    for verb in verbs:",
        f"        if verb not in {known!r}:",
        f"            raise unknown(verb, verbs, {known!r})",
        *(line for one in actions for line in _listing(one, names)),
        "    return options",
        "def _perform(self, me, option):",
        *(line for one in actions for line in _performing(one)),
        "    return",
        "def _wishes(self, me, style, number):",
        *(line for name, one in marked(cls, "style").items() for line in _wishing(name, one.style)),
        "    return ()",
    ]
    for when in ("turn-start", "turn-end", "round-start"):
        lines.append(f"def _wear_off_at_{when.replace('-', '_')}(self, me):")
        for name in (name for name, one in conditions.items() if one.wears_off == when):
            lines += [f"    if me.{name}:", f"        me.{name} -= 1"]
        lines.append("    return")
    file, text = f"<the actions of {cls.__qualname__} at {id(cls):x}>", "\n".join(lines) + "\n"
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    methods: dict[str, Any] = {}
    exec(compile(text, file, "exec"), names, methods)
    return methods


def _listing(action: ActionRule, names: dict[str, Any]) -> Iterator[str]:
    known = ["self", "me"]

    def call(function: Callable[..., Any], role: str) -> str:
        wanted = list(inspect.signature(function).parameters)
        if unknown := [name for name in wanted if name not in known]:
            raise TypeError(
                f"the function for {action.method}'s {role} asks for {unknown[0]}. "
                f"It may take only {', '.join(known)}"
            )
        names[f"_{action.method}_{role}"] = function
        return f"_{action.method}_{role}({', '.join(wanted)})"

    when, parts = action.when, list(action.parts.items())
    clauses = [f"if {'not verbs or' if action.on_turn else 'verbs and'} {action.verb!r} in verbs:"]
    for part, values in [*parts, ("", None)]:
        # The test is made as soon as all that it needs is known.
        if when and (not part or set(inspect.signature(when).parameters) <= set(known)):
            clauses.append(f"if {call(when, 'when')}:")
            when = None
        if part:
            listed = call(values, part) if values else _TARGETS[part]
            # A range has no equals to look for.
            if values and "range" not in getattr(getattr(values, "__code__", None), "co_names", ()):
                listed = f"distinct({listed})"
            clauses.append(f"for {part} in {listed}:")
            known.append(part)
    clauses.append(f"options.append(({action.verb!r}, {', '.join(action.parts)}))")
    return ("    " * depth + clause for depth, clause in enumerate(clauses, 1))


def _performing(action: ActionRule) -> Iterator[str]:
    parts = "".join(f", option[{place}]" for place in range(1, len(action.parts) + 1))
    yield f"    if option[0] == {action.verb!r}:"
    yield f"        return self.{action.method}(me{parts})"


def _wishing(method: str, name: str) -> Iterator[str]:
    yield f"    if style == {name!r}:"
    yield f"        return self.{method}(me{', number' * name.endswith('-N')})"

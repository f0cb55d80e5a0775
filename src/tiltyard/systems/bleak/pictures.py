"""A confrontation in the terminal: everybody's Hit Boxes, then the dice of the latest Round."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tiltyard.engine import Action, Line, Roll, View, drawing
from tiltyard.systems.bleak import events
from tiltyard.systems.bleak.round import CLASH, SPECTRE_HIT, SPECTRE_SPLIT, Round
from tiltyard.systems.bleak.rules import Confrontation, ConfrontationRules
from tiltyard.systems.bleak.setup import BleakRules, Foe
from tiltyard.systems.bleak.showdown import CRITICAL

_HALF_WIDTH = 37
_HARBINGER, _SPECTRE, _FOE = "cyan", "magenta", "red"


class _Track(NamedTuple):
    title: str
    poise: int
    faces: Sequence[int]
    colour: str
    acting: bool = False


def draw(game: ConfrontationRules, view: View, considering: Action | None) -> RenderableType:
    roster = _roster(game, view.state, game.lock_ons.get(str(considering)))
    tracks = [_panel(track, game.rules) for track in _tracks(game, view)]
    if not tracks:
        return roster
    own, foe, *spectre = tracks
    table = Table.grid(padding=(0, 2))
    table.add_column(width=_HALF_WIDTH)
    table.add_column(width=_HALF_WIDTH)
    table.add_row(Group(own, *spectre), foe)
    return Group(roster, Text(), table)


def _roster(game: ConfrontationRules, state: Confrontation, considered: int | None) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(max_width=30, overflow="fold")
    table.add_column(no_wrap=True)
    fighting = {state.harbinger, state.locked_on, considered}
    for seat in (*game.harbingers, *game.foes):
        left, whole = state.hit_boxes[seat], game.setup.combatants[seat].hit_boxes
        colour = _HARBINGER if seat in game.loadouts else _FOE
        marker = "▶" if left and seat in fighting else " "
        table.add_row(
            Text(f"{marker} {game.names[seat]}", f"bold {colour}" if left else "dim"),
            drawing.tally(left, whole, Text("□", colour), Text("✗", "dim")),
            Text(", ".join(_notes(game, state, seat)), "yellow" if state.barred[seat] else "dim"),
        )
    return table


def _notes(game: ConfrontationRules, state: Confrontation, seat: int) -> list[str]:
    if not state.hit_boxes[seat]:
        return ["out"]
    combatant = game.setup.combatants[seat]
    if isinstance(combatant, Foe):
        notes = {"Boss": combatant.boss, "faced this cycle": state.faced[seat]}
    else:
        notes = {combatant.loadout: combatant.loadout != "none"}
    notes["barred from Criticals"] = state.barred[seat]
    return [note for note, applies in notes.items() if applies]


def _tracks(game: ConfrontationRules, view: View) -> list[_Track]:
    """The Harbinger's, the Foe's and any Spectre's, in the Round under way or just ended."""
    lines = view.this_round()
    if view.position.scene:
        (harbinger, foe), round_ = view.position.scene.cast, view.scene_state
    elif ended := _ended_round(lines):
        (harbinger, foe), round_ = ended
    else:
        return []
    own_faces, spectre_faces, foe_faces = _faces(lines, foe, split=round_.move == "summon")
    move = "" if round_.move == "no-move" else f" · {round_.move.replace('-', ' ').title()}"
    own_acts = round_.stage in ("turn", "hit") and not round_.spectre_acts
    tracks = [
        _Track(game.names[harbinger] + move, round_.poise, own_faces, _HARBINGER, own_acts),
        _Track(game.names[foe], round_.foe_poise, foe_faces, _FOE),
    ]
    if round_.move == "summon":
        spectre = _Track("Spectre", round_.spectre_poise, spectre_faces, _SPECTRE)
        tracks.append(spectre._replace(acting=round_.spectre_acts))
    return tracks


def _ended_round(lines: Sequence[Line]) -> tuple[events.LockedOn, Round] | None:
    """The state keeps nothing of a Round that is over, but its events do."""
    casts = [line.detail for line in lines if isinstance(line.detail, events.LockedOn)]
    shown = [line.detail for line in lines if isinstance(line.detail, events.Showdown)]
    if not (casts and shown):
        return None
    own, *spectre = shown
    round_ = Round("over", poise=own.poise, foe_poise=own.foe_poise)
    if spectre:
        round_ = round_._replace(move="summon", spectre_poise=spectre[0].poise)
    return casts[0], round_


def _faces(lines: Sequence[Line], foe: int, split: bool) -> tuple[list[int], list[int], list[int]]:
    own: list[int] = []
    spectre: list[int] = []
    foes: list[int] = []
    for line in (line for line in lines if line.faces):
        if not isinstance(line.detail, Roll):
            # A log read back from a save does not say which track a die went to.
            return [], [], []
        if line.seat == foe:
            foes += line.faces
        elif split and line.detail.purpose == CLASH:
            own, spectre = [line.faces[0]], [line.faces[1]]
        else:
            track = spectre if line.detail.purpose in (SPECTRE_SPLIT, SPECTRE_HIT) else own
            track += line.faces
    return own, spectre, foes


def _panel(track: _Track, rules: BleakRules) -> Group:
    title = Text(track.title, f"bold {track.colour}")
    if track.acting:
        title.append(" ◀ to act", "not bold")
    parts = [title, _gauge(track, rules)]
    if track.faces:
        parts.insert(1, drawing.dice(track.faces, rules.die_sides, _HALF_WIDTH, track.colour))
    return Group(*parts)


def _gauge(track: _Track, rules: BleakRules) -> Text:
    """Poise as a bar that ends in a wall, beyond which is a Stumble."""
    poise, limit = track.poise, rules.stumble_above
    if poise == CRITICAL:
        return Text("★ Critical", "bold yellow")
    cells = min(limit, 20)
    filled = min(poise * cells // limit, cells)
    gauge = Text.assemble(("█" * filled, track.colour), ("·" * (cells - filled), "dim"), "┃ ")
    if poise > limit:
        return gauge.append(f"{poise} Stumble", "bold yellow")
    return gauge.append(f"Poise {poise}", "bold").append(f" of {limit}", "dim")

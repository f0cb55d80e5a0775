"""Draws a `Board` in a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil

from rich import box
from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.constrain import Constrain
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from tiltyard.analysis.previews import forecast
from tiltyard.engine import drawing
from tiltyard.engine.board import Board, Company, Meter, Piece, Place, Preview, Row, Throw, Tray
from tiltyard.engine.errors import listing
from tiltyard.engine.game import AnyGame
from tiltyard.engine.prompts import Action
from tiltyard.engine.view import View, own_choice
from tiltyard.fight.worlds import known_board

_WIDTH = 80
_HALF_WIDTH = 37
_BAR_WIDTH = 10
_LONGEST_TRACK = 20
_WIDEST_LABEL = 11
_WIDEST_BOX, _MOST_BOXES = 24, 4
_WIDEST_PLACE, _MOST_PLACES = 16, 6
_AROUND_BODY, _AROUND_CAPTION = 4, 6
"""The columns that a box's frame takes from a line within it, and from its top or its bottom."""


def board(game: AnyGame, view: View, considering: Action | None = None) -> RenderableType:
    """Draw a fight as the system does, or else from its description of the board."""
    drawn = game.draw(view, considering)
    if drawn is not None:
        return drawn
    choice, marks = own_choice(view), {}
    if choice and considering is not None:
        marks = forecast(game, view, choice.seat, considering).marks
    painter = _Painter(game, known_board(game, view), considering, marks)
    return Constrain(Group(*painter.parts()), _WIDTH)


class _Painter:
    def __init__(
        self, game: AnyGame, board: Board, considering: Action | None, marks: Mapping[int, Preview]
    ) -> None:
        self._game, self._board, self._marks = game, board, marks
        self._considering = None if considering is None else str(considering)
        self._pieces = {piece.seat: piece for piece in board.pieces()}

    def parts(self) -> Iterator[RenderableType]:
        board, names = self._board, self._game.names
        if board.meters:
            yield Text("  ").join(_labelled(meter, "") for meter in board.meters)
        for start in range(0, len(board.places), _MOST_PLACES):
            yield self._places(board.places[start : start + _MOST_PLACES])
        if board.has_rows:
            for company in board.companies:
                yield from (self._row(company, row) for row in company.rows if row.pieces)
            if gone := [name for seat, name in enumerate(names) if seat not in self._pieces]:
                yield Text(f"Out: {listing(gone, 'and')}", "dim")
        else:
            yield self._roster()
        yield from self._holdings()
        # Rows of boxes leave a menu no line to spare.
        if board.has_rows and any(map(self._preview, self._pieces.values())):
            return
        if len(names) > 2 and board.order[1:] and not board.has_rows:
            coming = ", ".join(names[seat] for seat in board.order[1:])
            yield Text(f"Next: {coming}", "dim", no_wrap=True, overflow="ellipsis")
        for tray in board.trays:
            yield from self._tray(tray)

    def _colour(self, seat: int | None) -> str:
        return "" if seat is None else drawing.side_style(self._game, self._game.side_of[seat])

    def _preview(self, piece: Piece) -> Preview | None:
        own = next((one for one in piece.previews if one.action == self._considering), None)
        mark = self._marks.get(piece.seat)
        return mark._replace(aimed=bool(own)) if mark and (not own or own.is_bare) else own

    def _marker(self, piece: Piece) -> str:
        preview = self._preview(piece)
        return "» " if preview and preview.aimed else "► " if piece.active else ""

    def _name(self, piece: Piece, blank: str = "") -> Text:
        style = "dim" if piece.out else f"bold {self._colour(piece.seat)}"
        return Text((self._marker(piece) or blank) + self._game.names[piece.seat], style)

    def _roster(self) -> Table:
        """A line for each piece, and a column for each figure."""
        pieces = self._pieces.values()
        meters = [meter for piece in pieces for meter in piece.meters if meter.form != "badge"]
        labels = list(dict.fromkeys(meter.label for meter in meters))
        table = Table(box=None, header_style="dim", padding=(0, 2, 0, 0), pad_edge=False)
        for label in ("", "side", *labels, ""):
            is_drawn = any(one.label == label and one.form != "number" for one in meters)
            table.add_column(Text(label), overflow="fold", no_wrap=is_drawn)
        for piece in pieces:
            preview, colour = self._preview(piece), self._colour(piece.seat)
            loss = preview.loss if preview else 0
            cells = {one.label: _meter(one, colour, _BAR_WIDTH, loss) for one in piece.meters}
            table.add_row(
                self._name(piece, "  "),
                Text(self._game.sides[self._game.side_of[piece.seat]], "dim"),
                *(cells.get(label, "") for label in labels),
                Text(preview.text, "bold red") if preview else Text(", ").join(_remarks(piece)),
            )
        return table

    def _holdings(self) -> Iterator[Table]:
        grid = Table.grid(padding=(0, 2))
        for piece in self._pieces.values():
            held = [
                Text.assemble(
                    ("▯ ", "dim") if one.idle else ("▮ ", self._colour(piece.seat)),
                    (one.name, "dim" if one.idle else "bold" if one.actions else ""),
                    (f" ({one.note})" if one.note else "", "dim"),
                )
                for one in piece.holdings
            ]
            if held and not piece.out:
                name = Text(f"  {self._game.names[piece.seat]}", self._colour(piece.seat))
                grid.add_row(name, Text("  ").join(held))
        if grid.rows:
            yield grid

    def _row(self, company: Company, row: Row) -> Table:
        """Boxes of three lines, so that two whole sides and a menu fit a terminal of 24."""
        game, pieces = self._game, row.pieces
        labels = (one.label for its in self._board.companies for one in its.rows)
        margin = 1 + min(max(map(cell_len, (*game.sides, "side", *labels))), _WIDEST_LABEL)
        width = min(_WIDEST_BOX, (_WIDTH - margin) // min(len(pieces), _MOST_BOXES))
        colour = drawing.side_style(game, company.side)
        banner = Text(company.label or game.sides[company.side], f"bold {colour}")
        banner.truncate(margin - 1, overflow="ellipsis")
        heading = Group(
            banner, Text("" if company.label else "side", "dim"), Text(row.label, "dim")
        )
        grid = Table.grid()
        grid.add_column(width=margin)
        for start in range(0, len(pieces), _MOST_BOXES):
            boxes = (self._box(piece, width) for piece in pieces[start : start + _MOST_BOXES])
            grid.add_row(Text("\n  ...", "dim") if start else heading, *boxes)
        return grid

    def _box(self, piece: Piece, width: int) -> Panel:
        """The first figure is inside, and the last is in the frame if it fits."""
        preview, colour = self._preview(piece), self._colour(piece.seat)
        room, loss = width - _AROUND_BODY, preview.loss if preview else 0
        lines = [_labelled(one, colour, room, loss) for one in piece.meters if one.form != "badge"]
        if remarks := _remarks(piece):
            lines.insert(1, Text(", ").join(remarks))
        if preview:
            lines[1:] = map(Text, preview.text.split(" · "))
        lines[1:] = _packed(lines[1:], width - _AROUND_CAPTION)
        has_caption = lines[1:] and lines[-1].cell_len <= width - _AROUND_CAPTION
        caption = lines.pop() if has_caption else None
        return Panel(
            Group(*lines),
            box.DOUBLE if preview else box.HEAVY if piece.active else box.ROUNDED,
            title=_clipped(self._name(piece), width - _AROUND_CAPTION),
            title_align="left",
            subtitle=caption,
            subtitle_align="right",
            border_style="red" if preview else "dim" if piece.out else colour,
            width=width,
        )

    def _places(self, places: Sequence[Place]) -> Table:
        width = min(_WIDEST_PLACE, (_WIDTH - 1) // min(len(self._board.places), _MOST_PLACES) - 1)
        table = Table(box=box.ROUNDED, padding=0, border_style="dim", header_style="")
        cells = []
        for place in places:
            header = Text.assemble((place.label, "bold"), (f" {place.note}".rstrip(), "dim"))
            table.add_column(header, width=width, justify="center", overflow="fold")
            here = [self._name(self._pieces[seat]) for seat in place.seats]
            if place.action and place.action == self._considering:
                here.append(Text(f"» {place.action}", "bold"))
            cells.append(Text("\n").join(here))
        table.add_row(*cells)
        return table

    def _tray(self, tray: Tray) -> Iterator[RenderableType]:
        if tray.layout == "abreast":
            grid = Table.grid(padding=(0, 2))
            grid.add_column(width=_HALF_WIDTH, overflow="fold")
            grid.add_column(width=_HALF_WIDTH, overflow="fold")
            for start in range(0, len(tray.throws), 2):
                grid.add_row(*map(self._large, tray.throws[start : start + 2]))
            yield from ("", grid) if tray.throws else ()
        elif tray.layout == "lines":
            # A plain roll would only repeat the log, which is just above.
            yield from (self._small(one) for one in tray.throws if one.marked or one.meters)
        if tray.text:
            yield Text.assemble((tray.label and f"{tray.label}. ", "bold"), (tray.text, "italic"))

    def _large(self, throw: Throw) -> Group:
        colour = self._colour(throw.seat)
        title = Text(throw.title, f"bold {colour}").append(" ◀ to act" * throw.active, "not bold")
        meters = [_labelled(meter, colour) for meter in throw.meters]
        dice = drawing.dice(throw.faces, throw.sides, _HALF_WIDTH, colour)
        return Group(*filter(None, (title, dice, *meters, Text(throw.text, "dim"))))

    def _small(self, throw: Throw) -> Text:
        faces = Text().join(
            Text(f"[{face}]", "bold reverse") if index in throw.marked else Text(f" {face} ")
            for index, face in enumerate(throw.faces)
        )
        meters = (_labelled(meter, self._colour(throw.seat)) for meter in throw.meters)
        words = (Text(throw.title, "dim"), *meters, Text(throw.text, "bold"))
        return Text("  ").join(filter(None, (faces, *words)))


def _remarks(piece: Piece) -> list[Text]:
    if piece.out:
        return [Text("out", "dim")]
    badges = [Text(one.words, "yellow") for one in piece.meters if one.form == "badge"]
    return [*badges, *(Text(note, "dim") for note in piece.notes)]


def _labelled(meter: Meter, colour: str, room: int = _HALF_WIDTH, loss: float = 0) -> Text:
    if meter.form == "badge":
        return Text(meter.words, "yellow")
    width = room - cell_len(f"{meter.label}  {meter.text or meter.value}/{meter.most}")
    drawn = _meter(meter, colour, width, loss)
    if meter.form in ("pips", "boxes") and cell_len(meter.label) + drawn.cell_len >= room - 1:
        drawn = Text(f"{meter.value}/{meter.most}")
    return Text.assemble((f"{meter.label} ", "dim"), drawn)


def _meter(meter: Meter, colour: str, width: int, loss: float) -> Text:
    value, most = meter.value, meter.most or 0
    if meter.form == "pips":
        return drawing.tally(value, most, Text("◆", colour), Text("◇", "dim"))
    if meter.form == "boxes":
        return drawing.tally(value, most, Text("□", colour), Text("✗", "dim"))
    if meter.form == "limit":
        track = _meter(meter._replace(shown="track", text=" "), colour, width, loss)[:-2]
        style = "bold yellow" if value > most or meter.text else "bold"
        return Text.assemble(track, "┃ ", (meter.words, style), (f" {meter.note}".rstrip(), "dim"))
    if meter.form == "track":
        cells = max(min(most, width, _LONGEST_TRACK), 0)
        filled = max(min(value * cells // most, cells), 0)
        words = f" {meter.words}", "bold yellow" if value > most else ""
        return Text.assemble(("█" * filled, colour), ("·" * (cells - filled), "dim"), words)
    if meter.form == "bar":
        # A bar is full only when nothing is lost, and empty only when nothing is left.
        filled = max(min(ceil(width * value / most), width - (value < most)), 0)
        shaded = min(filled, ceil(width * loss / most))
        health = "green" if 2 * value > most else "yellow" if 4 * value > most else "red"
        return Text.assemble(
            ("█" * (filled - shaded), health),
            ("▒" * shaded, "red"),
            ("·" * (width - filled), "dim"),
            f" {value}/{most}",
        )
    return Text(meter.words)


def _packed(parts: Sequence[Text], room: int) -> list[Text]:
    """Join neighbours for as long as they fit on a line."""
    lines: list[Text] = []
    for part in parts:
        if lines and lines[-1].cell_len + part.cell_len + 2 <= room:
            lines[-1] = Text(", ").join((lines[-1], part))
        else:
            lines.append(part)
    return lines


def _clipped(name: Text, width: int) -> Text:
    """A long name keeps its last word, which is often all that tells it from the next."""
    head, _, number = name.plain.rpartition(" ")
    if name.cell_len > width and head and len(number) <= 3:
        name = Text(head, name.style)
        name.truncate(width - len(number) - 1, overflow="ellipsis")
        name.append(f" {number}")
    name.truncate(width, overflow="ellipsis")
    return name

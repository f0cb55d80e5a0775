"""Rosters: combatants from a spreadsheet, one row each."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from tiltyard.engine.errors import InputError, blaming, listing, nearest
from tiltyard.engine.figures import counted
from tiltyard.engine.files.columns import (
    Column,
    FieldPath,
    column_for,
    heads_notes,
    is_note,
    nested,
)
from tiltyard.engine.files.complaints import validated
from tiltyard.engine.files.settings import Origins, Table
from tiltyard.engine.files.sheets import Doubt, Row, Sheet, column_letters, is_header, read_sheets
from tiltyard.engine.files.strays import heading_among, is_total
from tiltyard.engine.files.text import fold, match, read_bytes
from tiltyard.engine.setup import MAX_COMBATANTS, Model, Setup

MAX_ROSTERS = 20

_MOST_CELLS_IN_A_TITLE = 2


class Roster(NamedTuple):
    combatants: list[Table]
    """As an encounter file would list them, and not yet checked by their system."""
    origins: Origins


class RosterFile(Model):
    """Any other key is a combatant's field, for the rows that leave it blank."""

    model_config = Model.model_config | {"extra": "allow"}

    file: str = Field(min_length=1, description="A CSV or xlsx file, from this file's folder.")
    sheet: str = Field(default="", description="Which sheet, if several have a header.")


def read_rosters(written: Any, folder: Path, setup: type[Setup], source: str) -> Roster:
    """From the value of an encounter's `roster`: a path, a table, or a list of either."""
    entries = written if isinstance(written, list) else [written]
    if len(entries) > MAX_ROSTERS:
        raise InputError(f"{source}: roster: the limit is {MAX_ROSTERS} files.")
    whole = Roster([], {})
    for entry in entries:
        table = entry if isinstance(entry, dict) else {"file": entry}
        given = validated(RosterFile, table, f"{source}: roster")
        # Backslashes too, so that a file written on Windows opens anywhere.
        path = folder / given.file.replace("\\", "/")
        sheets = sheets_with_headers(read_bytes(path), str(path))
        part = read_roster(sheets, given.sheet, setup, str(path))
        defaults = given.model_extra or {}
        for table in part.combatants:
            name = fold(table["name"])
            whole.origins.update({(name, fold(key)): f"{source}: roster" for key in defaults})
            whole.combatants.append(defaults | table)
        whole.origins.update(part.origins)
    return whole


def sheets_with_headers(data: bytes, source: str) -> list[Sheet]:
    sheets = read_sheets(data, source)
    if found := [sheet for sheet in sheets if sheet.header()]:
        return found
    tops = [row for sheet in sheets for row in sheet.rows[:5]]
    if not tops:
        raise InputError(f"{source}: is empty.")
    typo = nearest("name", (cell for row in tops for cell in row.cells if isinstance(cell, str)))
    raise InputError(
        f"{source}: it needs a header row with a column called 'name', and in CSV commas, "
        "semicolons or tabs between the columns."
        + (f" Is {typo!r} meant to be 'name'?" if typo else "")
    )


def read_roster(sheets: Sequence[Sheet], wanted: str, setup: type[Setup], source: str) -> Roster:
    """From the sheet that is wanted, or else from the only one."""
    by_name = {sheet.name: sheet for sheet in sheets}
    if wanted and "" in by_name:
        raise InputError(f"{source}: is CSV, which has no sheets. Leave out sheet = {wanted!r}.")
    if not wanted and len(sheets) > 1:
        raise InputError(
            f"{source}: the sheets {listing(map(repr, by_name), 'and')} could each be the roster. "
            f'Choose one, as in roster = {{ file = "{Path(source).name}", sheet = "NAME" }}.'
        )
    with blaming(source):
        sheet = by_name[match(wanted, by_name, "sheet of names called")] if wanted else sheets[0]
    return _Reader(sheet, setup, f"{source}, sheet {sheet.name!r}" if sheet.name else source).read()


class _Reader:
    def __init__(self, sheet: Sheet, setup: type[Setup], source: str) -> None:
        header = sheet.header()
        assert header
        self._sheet, self._header, self._source = sheet, header, source
        self._notes = {index for index, cell in enumerate(header.cells) if heads_notes(cell, setup)}
        self._columns = dict(self._headings(setup))

    def read(self) -> Roster:
        tables: dict[int, Table] = {}
        first_rows, origins = dict[str, int](), Origins()
        for row in self._rows():
            table = self._combatant(row)
            name = fold(table["name"])
            if (first := first_rows.setdefault(name, row.number)) != row.number:
                cause = f"{table['name']!r} is also in row {first}. Rename one, or give a count"
                raise self._fault(row, cause)
            if len(tables) == MAX_COMBATANTS:
                raise self._fault(row, f"the limit is {MAX_COMBATANTS} combatants")
            tables[row.number] = table
            origins.update(self._origins(row, name))
        if not tables:
            raise self._fault(self._header, "there is nobody below this header")
        if number := heading_among(tables):
            raise self._fault(
                Row(number, []),
                f"{tables[number]['name']!r} looks like a heading. Begin a subtitle with '# ', and "
                "give a second table its own sheet. If it is a combatant, close the gap above it",
            )
        return Roster(list(tables.values()), origins)

    def _headings(self, setup: type[Setup]) -> Iterator[tuple[int, Column]]:
        seen: dict[FieldPath, int] = {}
        for index, cell in enumerate(self._header.cells):
            if cell == "" or index in self._notes:
                continue
            if isinstance(cell, Doubt):
                raise self._fault(self._header, cell.cause, index)
            try:
                column = column_for(str(cell), setup)
            except InputError as error:
                raise self._fault(self._header, f"{cell!r}: {error}", index) from None
            if (first := seen.setdefault(column.path, index)) != index:
                cause = f"{cell!r} is also column {column_letters(first)}. Keep one of them"
                raise self._fault(self._header, cause, index)
            yield index, column

    def _rows(self) -> Iterator[Row]:
        """Those that stand for combatants. Any other must plainly be a title or a note."""
        for row in self._sheet.rows:
            filled = [c for i, c in enumerate(row.cells) if c != "" and i not in self._notes]
            if row is self._header or not filled or is_note(filled[0]):
                continue
            if row.number > self._header.number:
                self._check_shape(row)
                yield row
            elif not self._is_title([cell for cell in filled if not isinstance(cell, Doubt)]):
                cause = f"it is above the header in row {self._header.number}, and is no title"
                raise self._fault(row, f"{cause}. Move it, or begin it with '# ' as a note")

    def _is_title(self, filled: Sequence[object]) -> bool:
        return len(filled) <= max(1, min(_MOST_CELLS_IN_A_TITLE, len(self._columns) - 1))

    def _check_shape(self, row: Row) -> None:
        if is_header(Row(row.number, [row.cells[i] for i in self._columns if i < len(row.cells)])):
            cause = "a second table begins here. Keep one header, or give each table its own sheet"
            raise self._fault(row, cause)
        if row.hidden:
            raise self._fault(row, "it is hidden, and may not be meant. Unhide it, or delete it")
        has, wanted = len(row.cells), len(self._header.cells)
        if not self._sheet.name and not max(self._columns) < has <= wanted:
            mend = (
                "Put quotes round a cell that holds the separator"
                if has > wanted
                else "Give every column a cell, even a blank one"
            )
            cause = f"it has {counted(has, 'cell')}, and the header has {wanted}. {mend}"
            raise self._fault(row, cause)

    def _combatant(self, row: Row) -> Table:
        values: dict[FieldPath, Any] = {}
        for index, cell in enumerate(row.cells):
            if cell == "" or index in self._notes:
                continue
            if index not in self._columns:
                raise self._fault(row, "this cell's column has no heading", index)
            column = self._columns[index]
            try:
                _check_apart(column.path, values)
                values[column.path] = column.read(cell)
            except ValueError as error:
                raise self._fault(row, f"{self._header.cells[index]}: {error}", index) from None
        if ("name",) not in values:
            raise self._fault(row, "it has no name")
        table: Table = nested(values)
        if is_total(table):
            raise self._fault(row, "it looks like a row of totals. Begin it with '# ' as a note")
        return table

    def _origins(self, row: Row, name: str) -> Origins:
        origins: Origins = {(name,): self._place(row)}
        for index, column in self._columns.items():
            if len(column.path) == 1 and row.cells[index : index + 1] not in ([], [""]):
                origins[name, fold(str(column.path[0]))] = self._place(row, index)
        return origins

    def _place(self, row: Row, index: int | None = None) -> str:
        column = "" if index is None else f", column {column_letters(index)}"
        return f"{self._source}, row {row.number}{column}"

    def _fault(self, row: Row, cause: str, index: int | None = None) -> InputError:
        return InputError(f"{self._place(row, index)}: {cause.removesuffix('.')}.")


def _check_apart(path: FieldPath, others: dict[FieldPath, Any]) -> None:
    for other in others:
        if path[: len(other)] == other[: len(path)]:
            whole = ".".join(map(str, path[: len(other)]))
            raise ValueError(f"this row gives {whole} both whole and in parts. Keep one way")

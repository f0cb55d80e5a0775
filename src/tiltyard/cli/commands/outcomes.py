"""The command that charts what one action does."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import tiltyard
from tiltyard.cli import options
from tiltyard.cli.options import option
from tiltyard.cli.output import check_outputs, console, inform, print_json, spinner

if TYPE_CHECKING:
    from rich.console import RenderableType

_WIDEST_BAR, _BESIDE_A_BAR = 40, 22


def outcomes(
    encounter: options.EncounterName,
    action: Annotated[
        str, option("--action TEXT", "The action as it is typed in play, or NAME: ACTION.")
    ] = "",
    script: options.Script = None,
    output: Annotated[
        Path | None, option("--output -o FILE", "Also write the chart as a .png, .svg or .pdf.")
    ] = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Chart what one action does: the exact chance of each change.

    It follows the action's dice as far as the next choice. To ask about an action that comes
    later in the fight, play up to it with --script.
    """
    from tiltyard.cli.pictures import heading
    from tiltyard.files.disk import write_file
    from tiltyard.reports.histograms import picture

    loaded = options.open_encounter(encounter, settings)
    check_outputs([output] if output else [], (".png", ".svg", ".pdf"))
    fight = options.start_fight(loaded, script)
    with spinner("Following the dice"):
        found = tiltyard.outcomes(fight, options.as_typed(action))
    if as_json:
        print_json(found.to_dict())
    else:
        screen = console()
        screen.print(heading(loaded), *_drawn(found, screen.width), sep="\n")
    if output:
        write_file(output, picture(found, output.suffix[1:].lower()))
        inform(f"Wrote {output}")


def _drawn(found: "tiltyard.Outcomes", width: int) -> Iterator["RenderableType"]:
    from rich.text import Text

    from tiltyard.cli.pictures import columns
    from tiltyard.engine.drawing import side_style
    from tiltyard.engine.wording import percent
    from tiltyard.reports.histograms import histograms, remarks

    yield Text(f"{found.chooser}: {found.action}", "bold")
    for chart in histograms(found):
        colour = side_style(found.game, chart.side)
        who = Text(chart.who, f"bold {colour}")
        yield Text("\n") + Text(" · ").join(
            filter(None, [who, Text(chart.figure), Text(chart.mean)])
        )
        table = columns(">Change", "", ">Chance", ">Or more" if chart.mean else "")
        room = (
            width - _BESIDE_A_BAR - max(len("Change"), *(len(one.label) for one in chart.columns))
        )
        for label, chance, or_more, is_change in chart.columns:
            length = round(min(room, _WIDEST_BAR) * chance / chart.tallest)
            table.add_row(
                Text(label),
                Text("▆" * length or "▏", colour if is_change else "dim"),
                Text(percent(chance, 2), "bold"),
                Text("" if or_more is None else percent(or_more, 2), "dim"),
            )
        yield table
    yield Text("\n".join(["", *remarks(found)]).rstrip() + "\n" * bool(remarks(found)))
    yield Text(found.note, "dim")

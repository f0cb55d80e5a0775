"""`tiltyard fights`."""

from tiltyard.cli import options
from tiltyard.cli.output import console, print_json


def fights(as_json: options.Json = False) -> None:
    """List the saved fights, latest first."""
    from rich.text import Text

    from tiltyard.cli.pictures import columns, moment
    from tiltyard.table.store import Store

    with Store() as store:
        saved = store.fights()
    if as_json:
        print_json({"fights": [fight._asdict() for fight in saved]})
        return
    if not saved:
        print("No fight has been saved yet. Start one with 'tiltyard play'.")
        return
    table = columns(">ID", "Fight", "System", ">Round", "Winner", "Played")
    for fight in saved:
        table.add_row(
            Text(str(fight.id), "cyan"),
            Text(fight.title, "bold"),
            Text(fight.system),
            str(fight.rounds),
            Text(fight.winner or "nobody") if fight.finished else Text("unfinished", "yellow"),
            moment(fight.played_at),
        )
    console().print(table)
    console().print(Text(f"\nKept in {store.path}", "dim"), soft_wrap=True)

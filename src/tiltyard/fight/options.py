"""How a fight is played. These options are saved with each fight and each journey."""

from pydantic import BaseModel, Field


class TableOptions(BaseModel, defer_build=True):
    advice: bool = True
    typed_dice: bool = False
    """People roll real dice and type the faces."""
    hot_seat: bool = False
    """Several people share the screen, so none may see another's plan."""
    one_screen: bool = False
    """In the browser, whoever holds several sides sees as one of them at a time."""
    max_states: int | None = None
    seeded: bool = False
    """Somebody chose the seed, so bots must not go by the clock."""
    bots_paused: bool = False
    """In the browser, bots wait, so that the host can choose for them."""
    pace: float = Field(default=0.0, ge=0, le=5)
    """In the browser, the seconds that a bot lets pass before it takes its turn."""

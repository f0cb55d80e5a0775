"""Total//Effect, with its hooks bound."""

from typing import Any

from tiltyard.systems.total_effect.rules import Row, TotalEffectRules
from tiltyard.systems.total_effect.setup import TotalEffectSetup


class TotalEffect(TotalEffectRules):
    title = "Total//Effect"
    summary = "3d6 against the move's own thresholds, on a row of places with range bands."
    credit = "Total//Effect and Valiant Horizon are by Binary Star Games."
    setup_model = TotalEffectSetup
    default_example = "ranger-and-brute"

    def status(self, state: Row, seat: int) -> dict[str, Any]:
        return {"hp": state.hp[seat], "place": state.places[seat]}

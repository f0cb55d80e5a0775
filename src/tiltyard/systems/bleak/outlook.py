"""For the search bot: a guess at who is ahead."""

from math import erf, sqrt

from tiltyard.systems.bleak.rules import Confrontation, ConfrontationRules

_WORTH_OF_A_USE = 0.6


def guess(game: ConfrontationRules, state: Confrontation) -> float:
    """The Harbingers' chance of winning, roughly: a race between two stocks of Hit Boxes."""
    ours = sum(state.hit_boxes[seat] for seat in game.harbingers)
    theirs = sum(state.hit_boxes[seat] for seat in game.foes)
    if not (ours and theirs):
        return float(game.ending(ours > 0, theirs > 0).winner == "harbingers")
    # The last Strike on each combatant tends to be wasted in part, so bodies count for a little.
    # The weights are fitted to solved fights under the default rules, without a bulwark.
    ours_worth = 1.25 * ours + 0.5 * sum(state.hit_boxes[seat] > 0 for seat in game.harbingers)
    theirs_worth = theirs + 0.4 * sum(state.hit_boxes[seat] > 0 for seat in game.foes)
    ours_worth += _WORTH_OF_A_USE * sum(map(sum, state.uses))
    return 0.5 + 0.5 * erf((ours_worth - theirs_worth) / sqrt(2.9 * (ours + theirs)))

"""One person, or one style, playing several of Kharon's tokens."""

from systems.kharon_maps import encounter, played
from web.parties import lay, ok

from tiltyard import Advisor, Fight
from tiltyard.cli.terminal.advice import LazyAdvisor
from tiltyard.systems.kharon.bots.styles import plan_round
from tiltyard.table.table import Table

PACK = {name: {"side": "pack"} for name in "ABCDEF"}
LINE = "ABCDEF ...... ...... ...... ...... ..Z..."


def squares(actions):
    return [action.split()[1] for action in actions if " " in action]


def test_advice_never_sends_a_token_where_its_owner_has_sent_another():
    fight = played(LINE, **PACK)
    advisor = Advisor(fight.encounter)
    alone = advisor.advise(fight.view([1]), 1).actions[0].action
    fight.act(2, next(one for one in fight.actions()["C"] if squares([one]) == squares([alone])))
    advised = [one.action for one in advisor.advise(fight.view([1, 2]), 1).actions]
    assert squares([alone]) != squares(advised[:1])
    assert squares([alone]) == squares(advised[-1:])
    # Whoever holds B alone may not see that plan.
    assert advisor.advise(fight.view([1]), 1).actions[0].action == alone


def test_the_scores_of_other_plans_allow_for_a_sealed_one():
    def scores(plan):
        fight = played(
            "AZB", f"A: {plan}", A={"side": "pack", "facing": "east"}, B={"side": "pack"}
        )
        return Advisor(fight.encounter, 0).advise(fight.view([0, 1]), 1).actions[0].score

    assert scores("light") > scores("wait")


def test_a_table_advises_afresh_once_a_plan_is_sealed(host):
    seats, options = {"pack": "host", "Z": "open"}, {"advice": True}
    master = lay(host, seats, options, encounter=encounter("A.#. .... B.#Z", **PACK).to_dict())

    def best_for_the_last():
        table = master.until(lambda table: all(one["advice"] for one in table["prompts"]))
        return table["prompts"][-1]["advice"]["actions"][0]["action"]

    wanted = squares([best_for_the_last()])
    first = master.sees["prompts"][0]["actions"]
    ok(master.answer(next(one["action"] for one in first if squares([one["action"]]) == wanted)))
    assert squares([best_for_the_last()]) != wanted


def test_a_style_plans_a_round_once_for_all_its_tokens(monkeypatch):
    rounds = []
    monkeypatch.setattr(
        "tiltyard.systems.kharon.game.plan_round",
        lambda *given: rounds.append(1) or plan_round(*given),
    )
    table = Table(Fight(encounter(LINE, **PACK)), dict.fromkeys(range(7), "aggressive"))
    advisor = LazyAdvisor(table)
    for seat in range(7):
        table.fight.act(seat, advisor.bot_actions([seat])[seat])
    assert (table.fight.now.rounds, len(rounds)) == (2, 1)


def test_a_table_saves_and_pushes_all_its_bots_plans_as_one_change(host):
    seats = {"pack": "aggressive", "Z": "host"}
    master = lay(host, seats, encounter=encounter(LINE, **PACK).to_dict())

    def once_the_bots_have_planned():
        return master.until(lambda table: sum(seat["sealed"] for seat in table["seats"]) == 6)

    before = once_the_bots_have_planned()["version"]
    ok(master.answer("wait"))
    assert once_the_bots_have_planned()["version"] == before + 2

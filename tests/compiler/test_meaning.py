"""Machine code gives Python's value, or gives way to Python. It never gives another value."""

import re
from collections import Counter
from random import Random
from textwrap import indent

import pytest
from compiler.programs import outcomes
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tiltyard.compiler import NotCompiledError

pytestmark = pytest.mark.usefixtures("forget_system_files")

# A kind in angle brackets stands for any one of that kind's forms. They are parted by `;`.
LEAVES = {
    "int": "a; b; a; b; 0; 1; 2; 3; -1; -7; 10; me.hp; foe.poise; me.ready; True; self.ticks; k; f",
    "big": "536870911; -536870912; 536870912; 268435456; 16384; -16385; 46341; 1073741824",
    "float": "0.5; -1.5; 0.0; 1.0; 0.1",
    "test": "a; xs; w; me.ready; foe.out; False; True; None; t",
    "word": "w; ''; 'x'; 'axe'; me.name; foe.side",
    "list": "xs; ys; xs; ks; [3, -1, 3]; [a, b]; []",
    "tuple": "t; (); (2, 0, 1); (a, b)",
    "items": "xs; t; range(3); (b, 1, a); SHARED",
    "who": "me; foe",
    "any": "a; w; xs; t; None; me; True; 1; 1.0; Suit.CUPS",
    "key": "abs; doubled; self.tick; lambda a: a % 2; lambda b: -b + a; lambda a: (a > 1, a % 3)",
    "order": "<; <=; >; >=; ==; !=",
    "statement": "a = <int>; b = <int>",
}
FORMS = {
    "int": """
        (<int> + <int>); (<int> - <int>); (<int> * -3); (<int> % 50000 * (<int> % 40000));
        (<int> // (<int> or 2)); (<int> % (<int> or -4)); (<int> // <int>); (-<int>); (~<int>);
        (<big> + <int>); (<int> - <big>); (<big> * <int>); (-<big>); (<big> // 3); (<int> & <int>);
        (<int> or <int>); (<int> and <int>); (<int> if <test> else <int>); (<int> <order> <int>);
        abs(<int>); divmod(<int>, 3)[<int> % 2]; int(<float>); len(<items>); sum(<items>);
        (*<items>, 5)[<int> % 2 - 1]; (4, 5)[not <test>]; <list>[<int>]; <list>.count(<int>);
        [*<items>, 3].index(3); min(<int>, <int>); max(<int>, <int>, <int>, key=<key>);
        min(<items>, key=<key>, default=<int>); max((<int> for a in <items>), default=<int>);
        max((a for a in (2, *<items>)), key=lambda b: a * b); sum(<int> for b in <items> if <test>);
        next((<int> for a in <items> if <test>), <int>); doubled(extra=<int>, value=<int>);
        self.tick(<int>); self.tick(<int>, by=2); self.roll(me, 'd6', f'for {a}');
        self.roll(<who>, 'd4', ''); <who>.power; <who>.hurt(<int>); <who>.luck; <who>.sheet.hp;
        len({<int> for a in <items>}); {1: <int>, 2: <int>}[1 + <int> % 2]; Pair(<int>, 0).first
    """,
    "float": """
        (<int> / 4); (<float> + <int>); (<float> * <float> % 9); (-<float>); abs(<float>);
        (<float> // 2); max(<float>, <int>); sum([<float>, <int>, <float>])
    """,
    "test": """
        (<int> <order> <int>); (<int> <order> <int> <order> <int>); (<float> <order> <int>);
        (<tuple> <order> <tuple>); (<list> <order> <list>); (<word> <order> <word>);
        (<any> == <any>); (<any> != <any>); (<any> is None); (<test> is True); (<who> is not me);
        (not <test>); (<test> and <test>); (<test> or <test>); bool(<any>); <int>;
        (<int> in <items>); (<any> not in <tuple>); (<int> in ODD);
        (<any> in FAR); (<int> in {0, a});
        (<word> in <word>); any(<test> for a in <items>); all(<test> for b in <items>);
        isinstance(<any>, int); isinstance(<any>, tuple); isinstance(<any>, bool);
        isinstance(<any>, (tuple, list))
    """,
    "word": """
        (<word> + <word>); (<word> * (not <test>)); <word>[1:]; <word>.upper(); str(<any>);
        f'{a}{b > 0}{xs}'; f'{a:+}{me}'; TABLE.get(<int>, 'none'); '-'.join(str(a) for a in xs)
    """,
    "list": """
        [<int>, <int>]; [*<items>, <int>]; (<list> + <list>); (<list> * (<int> % 3)); list(<items>);
        <list>[<int>:<int>]; <list>[:<int>]; <list>[::-1]; (<list> or <list>); sorted(<items>);
        sorted(<items>, key=<key>, reverse=bool(<test>)); [<int> for a in <items>];
        [<int> for a in <items> if <test> for b in <items>]; [a for a in range(a % 4)];
        [a * b for a, b in zip(<items>, <items>)]; [a - b for a, b in enumerate(<items>)];
        list(reversed(<list>)); [b for b in reversed(<tuple>)]; [one.hp for one in self.foes(me)]
    """,
    "tuple": """
        (<int>, <int>); (<int>,); (*<items>, *<items>); (<tuple> + <tuple>); <tuple>[<int>:];
        tuple(<items>); tuple(<int> for b in <items>); divmod(<int>, -3)
    """,
    "items": "<list>; <tuple>; range(<int> % 4); range(-1, <int> % 3); range(4, <int> % 3, -1)",
    "who": "(me if <test> else foe); self.combatants[<int> % 2]; min(me, foe, key=lambda a: a.hp)",
    "any": "<int>; <float>; <test>; <word>; <list>; <tuple>; <who>; (<any>, <any>); [<any>]",
    "statement": """
        a = <int>; b = <int>; a += <int>; b //= 2; a, b = <int>, <int>; a = b = <int>;
        a, b = (*<items>, 1, 2)[:2]; a, b = <items>; c = <any>; b = len([c]); w = <word>[:5];
        a = <test> and (c := <int>) or 0; t = <tuple>[:5]; t += (<int>,)[len(t) > 5:];
        xs = <list>[:5]; ys = xs; xs, ys = ys, [<int>]; xs[<int> % 2 - 1] = <int>; ys[0] += <int>;
        len(xs) < 7 and xs.append(<int>); len(ys) < 7 and add_to(ys, <int>);
        if len(ys) < 7: ys += <tuple>[:3];
        if len(xs) < 7: xs.extend(a for a in <tuple>[:3] if a not in xs);
        <who>.hp -= <int>; <who>.poise += <int>; <who>.ready = a + <int>;
        me.luck = <int> % 999 - 500;
        <who>.kit = <list>[:3]; <who>.poise, foe.hp = <int>, <int>; assert <test> or <test> or 1;
        if <test>:<block>; if <test>:<block>|else:<block>; for a in <items>:<block>;
        for a, b in enumerate(xs):<block>; for a, b in zip(ys, reversed(xs)):<block>;
        for b in <items>:|    if <test>: continue|    if <test>: break<block>;
        while (n := n + 1) < 4 and <test>:<block>; if <test>: return <any>
    """,
}
BEGINNING = "a, b, n, w, t, xs, ys = 5, -2, 0, 'ox', (1, 4), [2, 7, 1], [0, 2]\nif n: c = 0\n"
SET_ONCE = "k, f, ks = -3, me.hp > 5, [*t, 8, *xs, 6]\n"
"""The compiler knows bounds for these."""
ENDING = "\nreturn <any>, a, b, w, t, xs, ys"
PROGRAMS_IN_A_CLASS = 25


def written(text, depth, rng):
    def one(kind):
        if kind[1] == "block":
            statements = "\n".join(["<statement>"] * rng.randint(1, 2))
            return "\n" + indent(written(statements, depth - 1, rng), "    ")
        table = FORMS if kind[1] in FORMS and rng.random() < depth / 2.5 else LEAVES
        forms = re.split(r";\s*", table[kind[1]].strip())
        return written(rng.choice(forms).replace("|", "\n"), depth - 1, rng)

    return re.sub("<([a-z]+)>", one, text)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_random_programs(tmp_path):
    tally = Counter()

    @settings(max_examples=12, phases=[Phase.generate])
    @given(st.randoms(use_true_random=True))
    def run(rng):
        outline = BEGINNING + SET_ONCE + "<statement>\n<statement>\n<statement>" + ENDING
        programs = [written(outline, 4, rng) for _ in range(PROGRAMS_IN_A_CLASS)]
        tally.update(outcomes(programs, tmp_path, rng))

    run()
    assert tally["same"] > 2 * tally["error"] > 0
    assert tally["same"] > 10 * tally["refused"]


COMPILED = [
    "return f'{me.hp > 1} {me.ready} {1}', {1: 'a'}[True], True + True, -True",
    "return Pair(1, 0), Pair(True, 0), Pair(1.0, 0), 0.0, -0.0, -(0.5 - 0.5)",
    "return [one.hurt(6) for one in self.combatants], me.power, Base.tick(self, 4)",
    "rows = [[0] * 2] * 2\nrows[0][1] += 5\nreturn rows",
    "a, b = *me.kit, *(1, 2)\nreturn b, a",
    "return [f'{a}{a}{a}{a}{a}{b}' + f'{a}{a}{a}{a}{a}{a}{b}' for a in (0, 1) for b in (0, 1)]",
    "xs = [1, 2]\nxs.extend(xs)\nxs += xs\nreturn xs",
    "xs = [1, 2, 3]\nfor n, (a, _) in enumerate(zip(xs, range(2))):\n  xs[n + 1] += a\nreturn xs",
    "me.hp -= me.hurt(4) - self.roll(me, 'd6', '')\nreturn me.hp",
    "me.hp -= 99\nwas = me.out\nme.hp += 99\nreturn was, me.out, me.hp",
    "return any(self.roll(me, 'd2', '') > 1 for _ in range(5)), self.ticks",
    "return tallied([me.hp, 2, me.hp]), twice(a for a in (1, 2))",
    "return Suit(me.seat + 1) is Suit.CUPS, Suit.CUPS is Suit.COINS",
    "return list(itertools.product(range(me.hp // 4), 'ab'))",
    "return Counter(one.side for one in self.combatants)['red'], ', '.join(['a', me.name])",
    "return [a in one for one in (ODD, FAR, WIDE, frozenset()) for a in (-20, True, 1.0, 17, 99)]",
    "t = tuple(range(me.hp))\nreturn t[2:][1:-1], t[7:3], t[1:6] + t[3:], [*t[2:], *t, 1][5:]",
    "for a in range(3):\n  if a:\n    me.poise += b\n  b = a + 1\nreturn me.poise",
    "return {one: one.hp for one in self.combatants}[foe], sum([0.1] * 10)",
]
LEFT_TO_PYTHON = [
    "pairs = zip((1, 2), (3, 4))\nreturn list(pairs), list(pairs)",
    "return bool(reversed([]))",
    "xs = [1]\nys = {'a': xs}\nxs.append(2)\nreturn ys['a']",
    "xs = [1]\nys = Pair(xs, 0)\nxs.append(2)\nreturn ys.first",
    "xs = [2, 1]\nlist.sort(xs)\nreturn xs",
    "xs = [2, 1]\nxs.pop()\nreturn xs",
    "xs = ys = [1]\nxs *= 2\nreturn ys",
    "xs = ys = set()\nxs |= {1}\nreturn ys",
    "xs = deque()\nxs.appendleft(1)\nreturn xs, deque()",
    "xs = 'a b'.split()\nxs.append(1)\nreturn xs, 'a b'.split()",
    "return Pair(me.hp, 1) is Pair(me.hp, 1)",
    "nan = float('nan')\nreturn nan == nan",
    "for a in itertools.count():\n  return a",
    "return self.noted('loudly')",
    "self.say(f'{me.hurt()}')\nreturn me.hp",
    "xs = [1]\nself.say(f'{xs.pop()}')\nreturn xs",
    "setattr(self, 'ticks', 3)\nreturn self.ticks",
    "return getattr(me, 'hp')",
    "return 1\nyield",
    "try:\n  return 1 // me.poise\nexcept ZeroDivisionError:\n  return 0",
]
ERRORS = [
    "return [1, 2][me.hp]",
    "return (1, 2)[-me.hp]",
    "xs = [1]\nxs[1] = 0",
    "if me.poise:\n  a = 1\nreturn a",
    "return 1 % me.poise",
    "return min(self.allies(me)[1:], key=lambda one: one.hp)",
    "return list(a for a, _ in zip([1], [], strict=True))",
    "me.hp = 0.5",
    "me.sheet.hp = 1",
    "return me < foe",
    "return (1, [2]) in ODD",
    "return me.name.missing",
]


@pytest.mark.parametrize(("programs", "outcome"), [(COMPILED, "same"), (ERRORS, "error")])
def test_tricky_programs(programs, outcome, tmp_path):
    found = dict(zip(programs, outcomes(programs, tmp_path, Random(0)), strict=True))
    assert found == dict.fromkeys(programs, outcome)


@pytest.mark.parametrize("program", LEFT_TO_PYTHON)
def test_what_would_differ_is_left_to_python(program, tmp_path):
    try:
        assert list(outcomes([program], tmp_path, Random(0))) == ["refused"]
    except NotCompiledError as error:
        assert re.search(r"programs\d+\.py, line \d+", str(error))  # noqa: PT017

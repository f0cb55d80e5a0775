"""Two fights that differ only in a secret send everybody else the same content."""

from contextlib import ExitStack, contextmanager

from fastapi.testclient import TestClient
from web.parties import Player, four_people, join, lay, ok

from tiltyard.jobs import Inline
from tiltyard.web.access import Links
from tiltyard.web.app import create_app
from tiltyard.web.site import Site

API = ["", "/log", "/script", "/encounter", "/sheets", "/controls", "/review", "/links"]
PAGES = ["", "/log", "/sheets", "/seats", "/tools", "/review"]


@contextmanager
def world(folder):
    """A server of its own, so that not even a fight's number differs."""
    app = create_app(Site(), folder, executor=Inline())
    app.state.tables.host_token = "the-same-in-both"
    headers = {"Authorization": "Bearer the-same-in-both"}
    with TestClient(app, base_url="http://127.0.0.1:8000", headers=headers) as host:
        stranger = TestClient(app, base_url="http://127.0.0.1:8000")
        stranger.portal = host.portal
        yield host, stranger


def received(viewer):
    """Everything that this viewer can fetch."""
    paths = [viewer.path + path for path in ["/advice", *API]]
    paths += [f"/t/{viewer.table}{path}" for path in PAGES]
    replies = [viewer.client.get(path, headers=viewer.headers) for path in paths]
    assert replies[1].is_success
    assert replies[1 + len(API)].is_success
    with viewer.socket("table,html") as socket:
        texts = [socket.receive_text(), *(reply.text for reply in replies)]
    links = ok(viewer.get("/links"))
    for link in filter(None, (links["guest"], links["host"])):
        texts = [text.replace(Links.picture(link), "QR CODE") for text in texts]
    return [text.replace(viewer.table, "TABLE") for text in texts]


def pushes(viewers, *deeds):
    """What each viewer's socket is sent for each deed."""
    with ExitStack() as stack:
        sockets = []
        for viewer in viewers:
            stack.enter_context(viewer.socket())
        for viewer in viewers:
            sockets.append(stack.enter_context(viewer.socket("table,html")))
            sockets[-1].receive_text()
        heard = []
        for deed in deeds:
            ok(deed())
            heard += [one.receive_text().replace(viewers[0].table, "TABLE") for one in sockets]
        return heard


def around_a_sealed_plan(folder, plan):
    with world(folder) as (host, stranger):
        master, bea, cy, _ = four_people(host, stranger, seed=1)
        others = [master, cy, Player(stranger, master.table)]
        seen = pushes(
            others,
            lambda: bea.answer(plan),
            lambda: bea.post("/withdrawals", prompt=bea.sees["plans"][0]["id"]),
            lambda: bea.answer(plan),
            lambda: cy.answer("wait"),
            lambda: cy.post("/undo"),
            lambda: master.call("PATCH", "/options", pace=1),
        )
        ok(master.call("PATCH", "/options", advice=True))
        others.append(join(stranger, master.table, "Late"))
        seen += [received(viewer) for viewer in others]
        assert ok(cy.get("/advice"))["2"]["actions"]
        own = bea.sees["plans"]
        ok(master.call("PATCH", "/options", advice=False))
        seen += pushes(others, lambda: master.post("/corrections", text="gm set B.sp = 4"))
        seen += [ok(master.post("/undo"))["log"], received(master)]
        return seen, own


def test_a_sealed_plan_shows_to_nobody_else(tmp_path):
    one, other = (around_a_sealed_plan(tmp_path / plan, plan) for plan in ("wait", "heavy"))
    assert one[1] != other[1]
    assert one[0] == other[0]


def around_a_hidden_windup(folder, plan):
    with world(folder) as (host, stranger):
        people = four_people(host, stranger, {"advice": True}, seed=1, public_windups=False)
        for one, action in zip(people, ["wait", plan, "wait", "wait"], strict=True):
            ok(one.answer(action))
        others = [people[0], people[2], Player(stranger, people[0].table)]
        return [received(viewer) for viewer in others], people[1].sees["seats"][1]["status"]


def test_a_hidden_windup_shows_to_nobody_else(tmp_path):
    one, other = (around_a_hidden_windup(tmp_path / plan, plan) for plan in ("heavy", "art"))
    assert one[1] != other[1]
    assert one[0] == other[0]


def before_the_seed_is_used(folder, seed):
    with world(folder) as (host, stranger):
        options = {"typed_dice": True, "advice": True}
        master = lay(host, {"Wren": "open"}, options, example="lone-warden", seed=seed)
        ann = join(stranger, master.table, "Ann", 0)
        while roll := master.sees["roll"]:
            ok(master.post("/rolls", prompt=roll["id"], faces=[2] * roll["count"]))
        ok(master.call("PATCH", "/options", typed_dice=False))
        ok(ann.answer("no-move"))
        seen = [received(viewer) for viewer in (master, ann, Player(stranger, master.table))]
        return seen, ok(ann.answer("hit"))["log"]


def test_the_seed_shows_to_nobody(tmp_path):
    one, other = (before_the_seed_is_used(tmp_path / str(seed), seed) for seed in (1, 2))
    assert one[1] != other[1]
    assert one[0] == other[0]

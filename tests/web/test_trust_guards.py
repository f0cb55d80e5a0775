"""Tokens, origins, names and limits."""

import re
import socket

import httpx
import pytest
from fastapi.testclient import TestClient
from starlette.websockets import WebSocketDisconnect
from web.parties import Player, four_people, lay, ok, refusal

from tiltyard.cli import main
from tiltyard.engine.errors import InputError
from tiltyard.web import guard
from tiltyard.web.app import create_app
from tiltyard.web.server import HEADER_BYTES
from tiltyard.web.site import Site

OPEN_TO_GUESTS = re.compile(
    r"GET /api/systems|POST /api/session|GET /api/tables/{table_id}"
    r"(/(advice|preview|sheets|log|script|encounter|review|links|guest-qr.svg))?"
    r"|\w+ /api/tables/{table_id}/(answers|rolls|withdrawals|undo|focus|guests|people/.*|seats/.*)"
    r"|\w+ /api/tables/{table_id}/characters.*|\w+ /api/systems/{system}/(blueprint|sheets.*)"
)


def test_every_other_call_needs_the_hosts_token(host, stranger):
    _, bea, *_ = four_people(host, stranger)
    paths = ok(stranger.get("/api/openapi.json"))["paths"]
    calls = [f"{method.upper()} {path}" for path in paths for method in paths[path]]
    guarded = [call for call in calls if not OPEN_TO_GUESTS.fullmatch(call) and " /api/" in call]
    assert {"POST /api/tables", "GET /api/fights", "DELETE /api/fights/{number}"} < set(guarded)
    for call in guarded:
        method, path = re.sub(r"{.*?}", "1", call.replace("{table_id}", bea.table)).split()
        for headers in ({}, bea.headers):
            reply = stranger.request(method, path, json={}, headers=headers)
            assert reply.status_code == 403, call


def test_the_hosts_link_is_traded_for_a_cookie_and_a_key(app, stranger):
    assert refusal(stranger.post("/api/session", json={"token": "guéss"})) == "forbidden"
    reply = stranger.post("/api/session", json={"token": app.state.tables.host_token})
    assert {"httponly", "samesite=lax"} <= set(reply.headers["set-cookie"].lower().split("; "))
    key = reply.headers["tiltyard-key"]
    assert ok(stranger.get("/api/fights", headers={"Tiltyard-Key": key})) == []
    assert ok(stranger.get("/api/fights", params={"host_key": key})) == []
    stranger.cookies.clear()
    assert refusal(stranger.get("/api/fights", headers={"Tiltyard-Key": key})) == "forbidden"


def test_the_hosts_cookie_is_no_use_to_a_program_on_another_port(app, host, stranger):
    token, table = app.state.tables.host_token, lay(host, example="lone-warden").table
    stranger.post("/api/session", json={"token": token})
    (cookie,) = stranger.cookies.values()
    assert token not in cookie
    for headers in ({}, {"Tiltyard-Key": cookie}, {"Authorization": f"Bearer {cookie}"}):
        assert refusal(stranger.get("/api/fights", headers=headers)) == "forbidden"
        assert ok(stranger.get(f"/api/tables/{table}/links", headers=headers))["host"] is None
    for address in ("/", "/?host_key=", f"/t/{table}/seats", f"/t/{table}/seats?host_key="):
        for accept in ("text/html", "*/*"):
            page = stranger.get(address, headers={"Accept": accept}).text
            assert token not in page
            assert "/t/" in address or table not in page


def test_only_the_host_is_given_the_hosts_link(app, host, stranger):
    master, bea, *_ = four_people(host, stranger)
    token = app.state.tables.host_token
    assert ok(master.get("/links"))["host"].partition("#")[2] == token
    assert ok(bea.get("/links"))["host"] is None
    for path in ("/", f"/t/{bea.table}", f"/t/{bea.table}/seats", bea.path):
        assert token not in stranger.get(path, headers=bea.headers).text
    codes = {master.get(f"/{whose}-qr.svg").text for whose in ("guest", "host")}
    assert len(codes) == 2
    assert all(code.startswith("<svg") for code in codes)


def test_a_guests_token_is_not_kept_and_opens_no_other_table(app, host, stranger):
    bea = four_people(host, stranger)[1]
    other = lay(host, example="lone-warden")
    assert Player(stranger, other.table, bea.token).sees["you"]["role"] == "spectator"
    assert bea.token not in app.state.tables.store.open_table(bea.table).people.model_dump_json()


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://127.0.0.1:8001"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "elsewhere.test:8000", "Origin": "http://elsewhere.test:8000"},
        {"Host": "127.0.0.1.elsewhere.test"},
        {"Host": "["},
    ],
)
def test_another_site_is_refused_even_with_the_token(host, headers):
    master = lay(host, example="lone-warden")
    assert refusal(host.delete(master.path, headers=headers)) == "forbidden"
    with pytest.raises(WebSocketDisconnect), master.socket(**headers):
        pass
    with master.socket(Origin="http://127.0.0.1:8000") as own:
        assert own.receive_json()["table"]["you"]["role"] == "host"


@pytest.mark.parametrize("passed_on", ["table.test", "127.0.0.1:8000"])
def test_behind_a_proxy_whether_or_not_it_keeps_the_host_header(passed_on):
    app = create_app(Site(public_url="HTTPS://Table.test:443/"))
    headers = {"Host": passed_on, "Origin": "https://table.test"}
    with TestClient(app, base_url="https://table.test", headers=headers) as client:
        reply = client.post("/api/session", json={"token": app.state.tables.host_token})
        assert "secure" in reply.headers["set-cookie"].lower()
        client.headers["Tiltyard-Key"] = reply.headers["tiltyard-key"]
        master = lay(client, example="lone-warden")
        assert ok(master.get("/links"))["guest"] == f"https://table.test/t/{master.table}"
        plain = {"Origin": "http://table.test"}
        assert refusal(client.delete(master.path, headers=plain)) == "forbidden"


def test_a_server_on_the_network_answers_to_addresses_but_not_to_strange_names():
    assert Site("0.0.0.0").answers_to("192.0.2.7:8000")
    assert not Site("0.0.0.0").answers_to("elsewhere.test:8000")
    assert not Site().answers_to("192.0.2.7:8000")
    assert Site().answers_to("[::1]:8000")


@pytest.mark.parametrize("url", ["table.test", "ftp://x.test", "https://x.test/a", "http://x:y"])
def test_an_unusable_public_url_is_refused(url):
    with pytest.raises(InputError, match="--public-url"):
        Site(public_url=url)


@pytest.mark.parametrize("path", ["/", "/enter", "/api/systems", "/nowhere"])
def test_every_response_forbids_foreign_and_inline_scripts(stranger, path):
    headers = stranger.get(path).headers
    assert headers["content-security-policy"].startswith("default-src 'self';")
    assert "script-src" not in headers["content-security-policy"]
    assert (headers["referrer-policy"], headers["cache-control"]) == ("same-origin", "no-store")


def test_a_long_body_is_refused_with_or_without_a_length(host, stranger):
    for client, limit in ((stranger, guard.GUEST_BODY_BYTES), (host, guard.HOST_BODY_BYTES)):
        for content in (b" " * (limit + 1), iter([b" " * limit, b" "])):
            assert refusal(client.post("/api/session", content=content)) == "too-large"


@pytest.mark.parametrize(
    "body",
    [b"{", b"\xff", b"[" * 50_000, b'{"name": "\\ud800"}', b'{"name": 1}', b'{"\\ud800": 1}'],
)
def test_a_malformed_body_is_refused_in_words(host, stranger, body):
    path, json = lay(host, example="lone-warden").path, {"Content-Type": "application/json"}
    assert refusal(stranger.post(f"{path}/guests", content=body, headers=json)) == "invalid"


def test_a_flood_is_slowed_but_other_clients_and_the_host_are_not(monkeypatch):
    monkeypatch.setattr(guard, "REQUESTS_AT_ONCE", 3)
    now = [0.0]
    app = create_app(Site(), rate=guard.RateLimit(lambda: now[0]))
    one, other = (TestClient(app, "http://localhost", client=(name, 1)) for name in "ab")
    assert [one.get("/enter").status_code for _ in range(4)] == [200, 200, 200, 429]
    assert one.get("/static/fight.js").is_success
    assert other.get("/enter").is_success
    as_host = {"Authorization": f"Bearer {app.state.tables.host_token}"}
    assert one.get("/enter", headers=as_host).is_success
    now[0] += 1.5 / guard.REQUESTS_A_SECOND
    assert [one.get("/enter").status_code for _ in range(2)] == [200, 429]


def test_a_body_that_is_announced_as_too_long_is_not_waited_for(stranger):
    announced = {"Content-Length": str(guard.GUEST_BODY_BYTES + 1)}
    assert refusal(stranger.post("/api/session", content=b"{}", headers=announced)) == "too-large"


def test_sockets_are_limited_in_number_and_in_messages(host, stranger, monkeypatch):
    monkeypatch.setattr(guard, "SOCKETS_AT_ONCE", 1)
    monkeypatch.setattr(guard, "REQUESTS_A_SECOND", 0)
    monkeypatch.setattr(guard, "REQUESTS_AT_ONCE", 5)
    master = lay(host, example="lone-warden")
    watcher = Player(stranger, master.table)
    with watcher.socket() as first:
        first.receive_json()
        with pytest.raises(WebSocketDisconnect), watcher.socket():
            pass
    with watcher.socket() as again:
        again.receive_json()
        for _ in range(3):
            again.send_text("hello")
        assert again.receive()["code"] == 1008
    assert watcher.get("").headers["retry-after"] == "1"
    assert master.get("").is_success


def test_serve_keeps_its_link_until_asked_for_another_and_refuses_endless_headers(
    serve, tmp_path, capfd
):
    server = serve("--data", str(tmp_path / "elsewhere"))
    first = server.token
    assert (tmp_path / "elsewhere" / "fights.sqlite3").exists()
    server.kill()
    server.flags += ("--new-token",)
    server.start()
    for token, status in ((first, 403), (server.token, 200)):
        headers = {"Authorization": f"Bearer {token}"}
        reply = httpx.get(f"{server.url}/api/fights", headers=headers, trust_env=False)
        assert reply.status_code == status
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as endless:
        endless.sendall(b"GET / HTTP/1.1\r\nCookie: ".ljust(HEADER_BYTES + 1, b"a"))
        assert endless.recv(12) == b"HTTP/1.1 400"
    assert capfd.readouterr().err == ""


def test_a_bare_command_serves_and_says_when_its_ports_are_taken(monkeypatch, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setattr("tiltyard.web.server.USUAL_PORTS", [taken.getsockname()[1]])
        with pytest.raises(SystemExit) as stop:
            main([])
    assert stop.value.code == 2
    assert "is in use. Choose another with --port." in capsys.readouterr().err

"""People at a table, as the API's tests seat them."""

from systems.kharon_maps import attack, encounter

GEAR = {
    "facing": "east",
    "weapon": {
        "light_1h": attack(reach=2, sp=3),
        "heavy_1h": attack("front right", reach=2, ap=2, sp=9),
        "art": attack("rear", ap=3, sp=1, fp=20),
    },
}


def four_corners(**rules):
    """A Kharon fight of four sides, as the body of a request."""
    return {"encounter": encounter("A.B ... C.D", rules, A=GEAR, B=GEAR).to_dict()}


def ok(reply):
    assert reply.is_success, reply.text
    return reply.json()


def refusal(reply):
    assert reply.is_client_error or reply.status_code == 503, reply.text
    return reply.json()["code"]


class Player:
    def __init__(self, client, table, token=None):
        self.client, self.table, self.token = client, table, token
        self.path = f"/api/tables/{table}"
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def call(self, method, path="", **body):
        body = None if method in ("GET", "DELETE") else body
        return self.client.request(method, self.path + path, json=body, headers=self.headers)

    def post(self, path, **body):
        return self.call("POST", path, **body)

    def get(self, path):
        return self.call("GET", path)

    @property
    def sees(self):
        return ok(self.get(""))

    @property
    def story(self):
        return [line["text"] for line in ok(self.get("/log"))]

    def answer(self, action, prompt=None):
        return self.post("/answers", prompt=prompt or self.sees["prompts"][0]["id"], action=action)

    def socket(self, send="table", **headers):
        address = f"ws://127.0.0.1:8000{self.path}/socket?send={send}"
        return self.client.websocket_connect(address, headers=self.headers | headers)

    def until(self, condition):
        """The first snapshot pushed that meets the condition."""
        with self.socket() as socket:
            while not condition(table := socket.receive_json()["table"]):
                assert not table["trouble"]
            return table


def lay(host, seats=None, options=None, **body):
    """The host at a new table, with advice off unless it is asked for."""
    body |= {"seats": seats or {}, "options": {"advice": False} | (options or {})}
    return Player(host, ok(host.post("/api/tables", json=body))["table"])


def join(client, table, name, seat=None):
    token = ok(Player(client, table).post("/guests", name=name, seat=seat))["token"]
    client.cookies.clear()
    return Player(client, table, token)


def four_people(host, stranger, options=None, seed=None, **rules):
    """The host in the first corner, and a guest in each of the others."""
    seats = {"A": "host", "B": "open", "C": "open", "D": "open"}
    master = lay(host, seats, options, seed=seed, **four_corners(**rules))
    names = enumerate(["Bea", "Cy", "Di"], start=1)
    return [master, *(join(stranger, master.table, name, seat) for seat, name in names)]

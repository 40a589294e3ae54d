"""Who may watch and steer, and what the server does with bad requests."""

import json
import os
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from playwright.sync_api import expect

from atron.base.errors import AtronError
from atron.base.web import access
from atron.base.web import server as serving
from atron.monitor.log import Log
from atron.monitor.web import address_file, timeline
from atron.monitor.web.live import LivePage
from atron.monitor.web.timeline import Timeline

OWNER_ONLY = "This page is only for the user who started it."
PAUSE = {"do": "pause"}


def ask(page, path, body=None, **headers):
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    request = Request(f"http://127.0.0.1:{page.port}/{path}", data, headers)
    try:
        with build_opener(ProxyHandler({})).open(request) as answer:
            return answer.status, answer.read().decode()
    except HTTPError as refusal:
        return refusal.code, refusal.read().decode()


@pytest.fixture
def orders():
    return []


@pytest.fixture
def control(orders):
    async def control(request):
        orders.append(request)
        return {"paused": False, "rate": 20.0}

    return control


@pytest.fixture
def server(finished, control):
    page = LivePage(finished, control)
    with page.server:
        yield page


def test_another_site_can_neither_read_nor_steer(server, orders):
    for headers in (
        {"Origin": "http://elsewhere.example"},
        {"Host": f"elsewhere.example:{server.port}"},
    ):
        assert (
            ask(server, "scene", **headers)[0] == ask(server, "control", PAUSE, **headers)[0] == 403
        )
    assert orders == []
    assert ask(server, "control", PAUSE)[0] == 200
    assert orders == [PAUSE]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who is calling")
def test_another_user_of_the_machine_can_neither_read_nor_steer(server, orders, monkeypatch):
    callers, caller = [], access._caller
    monkeypatch.setattr(access, "_caller", lambda request: callers.append(caller(request)) or 54321)
    for path, body in ("scene", None), ("scenario.toml", None), ("control", PAUSE):
        assert ask(server, path, body) == (403, f"{OWNER_ONLY}\n{address_file.ADVICE}")
    assert (callers, orders) == ([os.getuid()] * 3, [])


def test_where_callers_cannot_be_told_apart_the_owner_gets_in_by_the_token(
    page, finished, control, atron_command, monkeypatch, tmp_path
):
    (tmp_path / "tcp").write_text("  sl  local_address rem_address   st\n")  # as under WSL 1
    monkeypatch.setattr(access, "SOCKET_TABLES", tmp_path)
    live = LivePage(finished, control)
    with live.server:
        page.goto(live.url)
        expect(page.locator("#notice")).to_contain_text("`atron page RUN`")
        address = atron_command("page", finished).stdout.strip()
        assert live.welcome == f"Watch at {address}"
        page.goto(address)
        expect(page.locator("#tick")).to_have_text("3,000")
        with page.expect_download() as download:
            page.click("#save")
        assert "[villages.east]" in download.value.path().read_text()
    with pytest.raises(AtronError, match="no live page is being served"):
        address_file.address(finished)


@pytest.mark.parametrize("private", [False, True])
def test_off_loopback_steering_needs_the_token_and_so_does_watching_a_private_page(
    page, finished, control, orders, monkeypatch, private
):
    # The page believes that it is open to the network, while its socket stays on loopback.
    listen = serving._listen
    monkeypatch.setattr(serving, "_listen", lambda _, port: listen("127.0.0.1", port))
    server = LivePage(finished, control, host="0.0.0.0", token="open-sesame", private=private)
    server.world_is_there = True
    ticket = finished / address_file.NAME
    with server.server:
        for path in "scene", "setup", "timeline", "milestones", "scenario.toml":
            assert ask(server, path)[0] == (403 if private else 200)
        assert ask(server, "control", PAUSE, **{"X-Atron-Token": "wröng"})[0] == 403
        page.goto(server.url)
        if not private:
            page.get_by_title("Call a storm").click()
        page.get_by_text("atron page /log").wait_for()
        assert all(order["do"] == "pace" for order in orders)
        assert "atron page" in server.welcome
        assert "sesame" not in server.welcome
        assert ticket.stat().st_mode & 0o077 == 0
        page.goto(ticket.as_uri())
        page.wait_for_url(server.url)  # The token has left the address.
        with page.expect_response("**/control*") as answer:
            page.get_by_title("Call a storm").click()
        assert answer.value.ok
    assert {"do": "change", "change": {"change": "weather", "weather": "storm"}} in orders
    assert not ticket.exists()


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("scene?tick=-1", None, "tick must be a whole number"),
        ("control", b"{", "Invalid JSON"),
        ("control", {"do": "finish"}, "does not match any of the expected tags"),
        ("control", {"do": "rate", "rate": 0}, "greater than 0"),
        ("scene?run=1", None, "no longer has that branch"),
        ("control", {"do": "kill", "robot": "--help"}, "no name for a robot"),
        ("control", {"do": "mind", "robot": "../r1"}, "no name for a robot"),
        ("control", {"do": "respawn", "robot": "r1", "drift": -1}, "greater than or equal to 0"),
        ("control", {"do": "fork", "tick": 1, "until": 2, "settings": ["\0"]}, "settings.0"),
        ("control", {"do": "kill", "robot": "r1"}, "cannot reach"),  # The folder holds only a log.
        ("control", b'{"do": "rate", "rate": NaN}', "finite"),
    ],
)
def test_a_bad_request_is_told_why(server, orders, path, body, cause):
    status, text = ask(server, path, body)
    assert (status, cause in text, orders) == (400, True, [])


def test_off_loopback_even_the_token_opens_no_mind(written, control, monkeypatch, tmp_path):
    (written(tmp_path, 5) / "run.json").write_text("{}")
    listen = serving._listen
    monkeypatch.setattr(serving, "_listen", lambda _, port: listen("127.0.0.1", port))
    token = {"X-Atron-Token": "open-sesame"}
    for host, offered in ("127.0.0.1", True), ("0.0.0.0", False):
        page = LivePage(tmp_path, control, host=host, token="open-sesame")
        with page.server:
            assert ("mind" in json.loads(ask(page, "scene")[1])["commands"]) == offered
            if not offered:
                mind = {"do": "mind", "robot": "r1"}
                assert [ask(page, "control", mind, **given)[0] for given in ({}, token)] == [
                    403,
                    400,
                ]


def test_the_page_waits_for_a_log_and_notices_another_run(recorded, control, tmp_path):
    def scene():
        return json.loads(ask(page, "scene")[1])

    page = LivePage(tmp_path, control)
    with page.server:
        assert scene()["setup"] is None
        recorded(tmp_path, 20)
        first = scene()
        (tmp_path / "world.jsonl").unlink()
        recorded(tmp_path, 30, {"robots": 2})
        second = scene()
    assert (first["last"], second["last"], len(second["frames"][-1]["robots"])) == (20, 30, 2)
    assert first["opened"] != second["opened"]


def test_the_timeline_stays_small_and_counts_harm_and_food_exactly(finished, monkeypatch):
    monkeypatch.setattr(timeline, "MOST_MOMENTS", 16)
    story = Timeline(Log(finished))
    assert story.read(600)
    series = story.outline(3000, [])["series"]
    assert series["tick"] == [50, *range(200, 3001, 200)]
    late = [event["event"] for record in Log(finished).ticks(2001) for event in record["events"]]
    assert (series["harm"][-1], series["food"][-1]) == (late.count("hurt"), late.count("gathered"))

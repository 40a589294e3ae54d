import asyncio
import http.client

import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from atron.base.errors import AtronError
from atron.base.web.server import LocalPage

APP = Starlette(routes=[Route("/", lambda _: PlainTextResponse("hello"))])


@pytest.fixture(scope="module")
def page():
    with LocalPage(APP) as page:
        yield page


def get(page, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", page.port)
    connection.request("GET", "/", headers=headers)
    return connection.getresponse()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "[::1]:9000"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9001"}, 403),
    ],
)
def test_only_the_page_itself_is_answered(page, headers, status):
    assert get(page, **headers).status == status


def test_the_page_cannot_be_framed(page):
    assert get(page).getheader("X-Frame-Options") == "DENY"


def test_a_taken_port_is_one_message(page):
    with pytest.raises(AtronError, match=f"port {page.port} is taken"):
        LocalPage(APP, page.port)


async def test_it_serves_in_a_running_loop():
    page = LocalPage(APP)
    serving = asyncio.create_task(page.serve())
    assert (await asyncio.to_thread(get, page)).status == 200
    page.stop()
    await serving

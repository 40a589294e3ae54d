"""The society in real containers, as docker-compose.yml describes it."""

import json
import os
import re
import secrets

import pytest
from images import CHECKOUT, built_image, docker, succeeds
from societies import lines, two_free_ports, undisturbed, until

from atron.monitor.log import Log
from atron.runner.run_folder import RunFolder


class Project:
    def __init__(self, image, log):
        self.name, self.log, self.port = f"atron-test-{secrets.token_hex(3)}", log, two_free_ports()
        settings = {"IMAGE": image, "LOG": log, "PORT": self.port, "RATE": 200}
        self._environment = os.environ | {f"ATRON_{k}": str(v) for k, v in settings.items()}

    def __call__(self, *arguments):
        return docker("compose", "-p", self.name, *arguments, cwd=CHECKOUT, env=self._environment)

    def inspect(self, service):
        return json.loads(docker("inspect", self("ps", "-q", service)))[0]

    def advance(self, ticks):
        goal = RunFolder(self.log).logged() + ticks
        until(lambda: RunFolder(self.log).logged() >= goal)

    def comings(self, name):
        events = (event for record in Log(self.log).ticks() for event in record["events"])
        kinds = ("joined", "absent", "returned")
        return [e["event"] for e in events if e["event"] in kinds and e["robot"] == name]

    def age(self, name):
        code = "from atron.robot.runtime.home import *; "
        code += "print(Snapshot.read(Home(Path('/data')).snapshot).age)"
        return int(self("exec", "-T", name, "python3", "-c", code))


@pytest.fixture
def compose(missing, tmp_path):
    if not succeeds("docker", "compose", "version"):
        missing("Docker Compose 2 or later is not installed")
    project = Project(built_image(missing), tmp_path / "log")
    yield project
    print(project("logs", "--tail", 15))
    succeeds("docker", "rm", "--force", f"{project.name}-r5")  # `down` leaves a guest running.
    project("down", "--volumes", "--remove-orphans", "--timeout", 1)


def test_a_society_in_containers_survives_down_and_up_a_kill_and_a_network_cut(compose, browser):
    compose("up", "--detach", "--no-build", "r1", "monitor")  # before their world
    compose("up", "--detach", "--no-build", "--wait")  # until all are healthy
    compose.advance(300)
    page = _enter_page(compose, browser)
    _check_privacy(compose)
    second = compose("exec", "-T", "monitor", "sh", "-c", "atron monitor | head -n 1")
    assert second.split()[0].isdecimal()  # It tells of a tick.
    assert "Compiling" not in compose("logs")

    compose("down")
    compose("up", "--detach", "--no-build")
    compose.advance(300)
    logged = lines(compose.log)[:-1]
    assert logged == undisturbed(len(logged), robots=4)
    with page.expect_response(lambda answer: "/scene" in answer.url and answer.ok):
        pass  # The open page has come back by itself.
    page.close()

    age = compose.age("r1")
    compose("kill", "r1")
    until(lambda: compose.comings("r1") == ["joined", "absent"])
    compose("start", "r1")
    until(lambda: compose.comings("r1") == ["joined", "absent", "returned"])
    assert compose.age("r1") >= age > 0

    link = f"{compose.name}_field", compose("ps", "-q", "r2")
    docker("network", "disconnect", *link)
    until(lambda: compose.comings("r2") == ["joined", "absent"])
    compose.advance(100)
    docker("network", "connect", *link)
    until(lambda: compose.comings("r2") == ["joined", "absent", "returned"])

    invitation = compose("exec", "-T", "world", "atron", "invite", "/data", "r5")
    guest = "--name", f"{compose.name}-r5", "--env", f"ATRON_INVITATION={invitation}", "guest"
    compose("run", "--detach", "--rm", *guest)
    until(lambda: compose.comings("r5") == ["joined"])
    assert json.loads(invitation)["secret_key"] not in compose("logs")
    assert all(record["kind"] == "tick" for record in Log(compose.log).records())


def _enter_page(compose, browser):
    """Any user of the host can reach the port, but only the owner can read the way in."""
    page, ticket = browser.new_page(), compose.log / "way-in.html"
    page.goto(f"http://127.0.0.1:{compose.port}/")
    page.get_by_text("This page is private").wait_for()
    assert ticket.name in compose("logs")
    assert re.search(r"token=(\w+)", ticket.read_text())[1] not in compose("logs")
    page.goto(ticket.as_uri())
    page.get_by_title("Follow r4").first.wait_for()
    return page


def _check_privacy(compose):
    folder = compose.log.stat()
    assert (folder.st_uid, folder.st_mode & 0o777) == (CHECKOUT.stat().st_uid, 0o770)
    services = ["world", "monitor", "r1", "r2", "r3", "r4"]
    containers = {service: compose.inspect(service) for service in services}
    for service, container in containers.items():
        assert container["Config"]["User"] == "65532:65532"
        mounted = {mount.get("Name") for mount in container["Mounts"]}
        homes = {name for name in services[2:] if f"{compose.name}_{name}" in mounted}
        assert homes == {service} - {"world", "monitor"}
        bindings = (container["HostConfig"]["PortBindings"] or {}).values()
        assert [binding["HostIp"] for (binding,) in bindings] == ["127.0.0.1"] * (
            service == "monitor"
        )

"""The society in real containers, as docker-compose.yml and deploy/ describe it."""

import contextlib
import json
import os
import secrets
import subprocess

import pytest
from images import CHECKOUT, built_image, docker, succeeds
from pages import tab
from societies import lines, two_free_ports, undisturbed, until

from atron.monitor.log import Log
from atron.runner.run_folder import RunFolder


class Project:
    def __init__(self, image, log, *program):
        self.name, self.log, self.port = f"atron-test-{secrets.token_hex(3)}", log, two_free_ports()
        settings = {"IMAGE": image, "LOG": log, "PORT": self.port, "MIND_PORT": self.port + 1}
        settings |= {"RATE": 200, "ROBOT": "r2"}
        self._environment = os.environ | {f"ATRON_{k}": str(v) for k, v in settings.items()}
        self._program, *self._options = *program, "-p", self.name

    def __call__(self, *arguments):
        place = {"program": self._program, "cwd": CHECKOUT, "env": self._environment}
        return docker(*self._options, *arguments, **place)

    def close(self):
        print(self("logs", "--tail", 15))
        left = docker("ps", "-aq", "--filter", f"label=com.docker.compose.project={self.name}")
        succeeds("docker", "rm", "--force", *left.split())  # `down` would leave a guest running.
        self("down", "--volumes", "--remove-orphans")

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
        found = self("exec", "-T", name, "atron", "inspect", "/data/snapshot.atron", "--json")
        return json.loads(found)["age"]


@pytest.fixture(scope="module")
def image(missing):
    if not os.environ.get("ATRON_TEST_EVERYTHING"):
        pytest.skip("containers take minutes; ATRON_TEST_EVERYTHING=1 runs them, as .ci/run does")
    return built_image(missing)


@pytest.fixture
def compose(missing, image, tmp_path):
    if not succeeds("docker", "compose", "version"):
        missing("Docker Compose 2 or later is not installed")
    with contextlib.closing(Project(image, tmp_path / "log", "docker", "compose")) as project:
        yield project


def test_a_society_in_containers_survives_down_and_up_a_kill_and_a_network_cut(compose, browser):
    compose("up", "--detach", "--no-build", "r1", "monitor")  # before their world
    compose("up", "--detach", "--no-build", "--wait")  # until all are healthy
    compose.advance(100)
    page = _enter_page(compose, browser)
    _check_privacy(compose)
    second = compose("exec", "-T", "monitor", "sh", "-c", "atron monitor | head -n 1")
    assert second.split()[0].isdecimal()  # It tells of a tick.
    compose("exec", "-T", "monitor", "atron", "export", "/log", "--out", "/tmp/tables")
    _watch_a_mind(compose, browser)
    for service in "world", "r1":
        assert ".kernel" not in docker("diff", compose("ps", "-q", service))

    compose("down")
    compose("up", "--detach", "--no-build")
    compose.advance(100)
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
    """Any user of the host can reach the port, but only the owner can get the token."""
    page = browser.new_page()
    page.goto(f"http://127.0.0.1:{compose.port}/")
    page.get_by_text("docker compose exec monitor atron page /log").wait_for()
    address = compose("exec", "-T", "monitor", "atron", "page", "/log")
    assert address in (compose.log / "way-in.html").read_text()
    assert address.partition("token=")[2] not in compose("logs")
    page.goto("about:blank")
    page.goto(address)
    page.get_by_title("Follow r4").first.wait_for()
    return page


def _watch_a_mind(compose, browser):
    container = compose("run", "--detach", "--rm", "--service-ports", "mind").split()[-1]
    address = until(lambda: docker("logs", container))
    with tab(browser) as page:
        page.goto(address.partition("#")[0])
        page.get_by_text("This page is private").wait_for()
        page.goto(address)
        page.locator("#entries tr").first.wait_for(timeout=120_000)
        assert page.title() == "Inside r2 · Atron"
    (mount,) = json.loads(docker("inspect", container))[0]["Mounts"]
    assert (mount["Name"], mount["RW"]) == (f"{compose.name}_r2", False)
    assert ".kernel" not in docker("diff", container)
    docker("rm", "--force", container)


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


def test_compose_1_starts_a_monitor_also_where_chown_is_refused(missing, image, tmp_path):
    """The kernel refuses it here, since `log-folder` runs as a user who does not own the folder."""
    if not succeeds("docker-compose", "version"):
        missing("docker-compose is not installed")
    if not docker("version", "--short", program="docker-compose").startswith("1.29"):
        missing("docker-compose is not version 1.29")
    (refusing := tmp_path / "refusing.yml").write_text('services: {log-folder: {user: "4321"}}')
    (log := tmp_path / "log").mkdir(mode=0o700)
    files = "-f", "docker-compose.yml", "-f", refusing
    with contextlib.closing(Project(image, log, "docker-compose", *files)) as compose:
        compose("up", "--detach", "--no-build")
        monitor = compose("ps", "-q", "monitor")
        until(lambda: "r4 has joined" in docker("logs", monitor))
        assert "docker compose cp monitor:/data" in docker("logs", monitor)
        assert "token=" in docker("exec", monitor, "atron", "page", "/log")
        docker("cp", f"{monitor}:/data", tmp_path / "fetched")
        assert Log(tmp_path / "fetched").last_tick > 0
        assert (list(log.iterdir()), log.stat().st_mode & 0o777) == ([], 0o700)

        log.chmod(0o777)  # A virtual machine's shared folder lets every user of a container write.
        docker("restart", monitor)
        compose.advance(1)
        assert (log / "world.jsonl").stat().st_mode & 0o077 == 0


@pytest.fixture
def swarm(missing, image):
    """It makes a swarm of this machine's Docker, so it must be skipped whenever `image` is."""
    if docker("info", "--format", "{{.Swarm.LocalNodeState}}") != "inactive":
        missing("Docker is in a swarm already")
    address = f"127.0.0.1:{two_free_ports()}"
    docker("swarm", "init", "--listen-addr", address, "--advertise-addr", address)
    stack = f"atron-test-{secrets.token_hex(3)}"
    yield stack
    docker("swarm", "leave", "--force")
    for kind, *options in ("container", "--all"), ("volume",):
        left = docker(kind, "ls", "--quiet", *options, "--filter", f"name={stack}_")
        succeeds("docker", kind, "rm", "--force", *left.split())


def test_the_swarm_stack_runs_and_a_killed_robot_returns(image, swarm, tmp_path):
    def container(service):
        return until(lambda: docker("ps", "--quiet", "--filter", f"name={swarm}_{service}."))

    def events():
        return docker("logs", container("monitor"))

    def fetched_log():
        docker("cp", f"{container('monitor')}:/data/.", tmp_path / "log")
        return tmp_path / "log"

    settings = {"STACK": swarm, "IMAGE": image, "RESOLVE": "never", "RATE": "200"}
    environment = os.environ | {f"ATRON_{key}": value for key, value in settings.items()}
    docker(2, program=CHECKOUT / "deploy/up.sh", env=environment)
    until(lambda: "r2 has joined" in events())
    secrets_of = "{{range .Spec.TaskTemplate.ContainerSpec.Secrets}}{{.SecretName}}{{end}}"
    assert docker("service", "inspect", "--format", secrets_of, f"{swarm}_r1") == f"{swarm}_r1"
    until(lambda: Log(fetched_log()).last_tick >= 100)  # The kill must come after these.
    docker("kill", container("r1"))
    until(lambda: "r1 has returned" in events())
    log = fetched_log()
    records = list(Log(log).records())
    assert [record["tick"] for record in records] == list(range(1, len(records) + 1))
    assert lines(log)[:100] == undisturbed(100, robots=2)


def test_a_checkout_on_windows_keeps_scripts_and_stored_files_as_they_are(missing, tmp_path):
    if not (CHECKOUT / ".git").exists():
        missing("this is no Git checkout")
    files = ["deploy/up.sh", "Dockerfile", "tests/stored/log-v1/world.jsonl"]
    windows = ["git", "-c", "core.autocrlf=true", "checkout-index", f"--prefix={tmp_path}/"]
    subprocess.run([*windows, *files], cwd=CHECKOUT, check=True)
    assert [name for name in files if b"\r" in (tmp_path / name).read_bytes()] == []

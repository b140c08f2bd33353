"""Stands in for a container engine, with Linux's namespaces.

A container has an address of its own, a user other than root, and a read-only root that holds
only the system's /usr and its mounts: neither the checkout nor the environment. The network is a
bridge with a name server, in a namespace that has no way in or out.
"""

import base64
import contextlib
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
SUBNET = "10.89.0"
TIMEOUT_S = 120
# `ip` is not on every user's path.
HOST_VARIABLES = {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"}


def run(*command, **options):
    """The standard output of a command that must succeed."""
    command = list(map(str, command))
    result = subprocess.run(
        command, capture_output=True, text=True, check=False, timeout=TIMEOUT_S, **options
    )
    assert result.returncode == 0, f"{command}:\n{result.stdout}{result.stderr}"
    return result.stdout


def eventually(condition, explain=lambda: "", seconds=40):
    """The first true result of `condition`."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.2)
    return result


@dataclass
class Image:
    mounts: list  # Of (source, target, "ro" or "rw").
    variables: dict
    user: str = "65534"


def tool_image(program):
    """An image that holds one program of the environment."""
    return Image([(shutil.which(program), f"/opt/{program}", "ro")], {"PATH": "/opt:/usr/bin:/bin"})


@dataclass
class Container:
    process: subprocess.Popen
    address: str
    log_file: Path

    def log(self):
        return self.log_file.read_text(errors="replace")

    def finish(self):
        """Waits for it to succeed, and returns what it printed."""
        assert self.process.wait(TIMEOUT_S) == 0, self.log()
        return self.log()

    def kill(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Network:
    """Leaving the `with` block ends all of its containers."""

    def __init__(self, folder, search=()):
        self._folder = folder
        self._names = {}
        self._containers = []
        self._hosts = itertools.count(2)
        self._resolv_conf = f"nameserver {SUBNET}.1\n"
        if search:
            self._resolv_conf += f"search {' '.join(search)}\noptions ndots:5\n"
        self._write_names()
        script = f"""
            ip link set lo up
            # Unless it has its own, a bridge takes the hardware address of one of its ports, and
            # is unreachable for a while after that port's container has ended.
            ip link add name bridge0 address 02:00:00:00:00:01 up type bridge
            ip address add {SUBNET}.1/24 dev bridge0
            exec "$@" {SUBNET}.1 names.json"""
        isolated = ["unshare", "--map-root-user", "--net", "sh", "-ec", script, "hub"]
        self._hub = subprocess.Popen(
            [*isolated, sys.executable, HERE / "name_server.py"],
            cwd=folder,
            env=HOST_VARIABLES,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self._hub.stdout.readline(), "these tests need user namespaces and iproute2"
        self._enter = ["nsenter", f"--target={self._hub.pid}", "-U", "-n", "--preserve-credentials"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for container in self._containers:
            if container.process.returncode is None:
                container.kill()
        self._hub.communicate()

    def _write_names(self):
        draft = self._folder / "names.draft"
        draft.write_text(json.dumps(self._names))
        draft.replace(self._folder / "names.json")

    def add_name(self, name, container):
        self._names.setdefault(name, []).append(container.address)
        self._write_names()

    def _make_root(self, root, mounts):
        for folder in ("dev", "etc", "proc", "sys"):
            (root / folder).mkdir(parents=True)
        for folder in ("bin", "lib", "lib64"):
            (root / folder).symlink_to(f"usr/{folder}")
        (root / "etc/resolv.conf").write_text(self._resolv_conf)
        for source, target, _ in mounts:
            point = root / target.lstrip("/")
            point.parent.mkdir(parents=True, exist_ok=True)
            if Path(source).is_dir():
                point.mkdir(exist_ok=True)
            else:
                point.touch()

    def start(self, image, command, variables=None, mounts=()):
        address = f"{SUBNET}.{next(self._hosts)}"
        root, log_file = self._folder / address, self._folder / f"{address}.log"
        mounts = [("/usr", "/usr", "ro"), *image.mounts, *mounts]
        self._make_root(root, mounts)
        variables = image.variables | (variables or {})
        whole = [
            *(*self._enter, "unshare", "--mount", "--net"),
            *(HERE / "contain", self._hub.pid, address, root, image.user),
            *(":".join(map(str, mount)) for mount in mounts),
            *("--", "/usr/bin/env", "-i", *(f"{key}={value}" for key, value in variables.items())),
            *command,
        ]
        with log_file.open("w") as log:
            process = subprocess.Popen(
                list(map(str, whole)), env=HOST_VARIABLES, stdout=log, stderr=log, process_group=0
            )
        self._containers.append(Container(process, address, log_file))
        return self._containers[-1]

    def call(self, *command, text=None, beside=None):
        """Runs a program of this machine on the bridge, or in the network of `beside`."""
        enter = [*self._enter]
        if beside:
            enter[1] = f"--target={beside.process.pid}"
        return subprocess.run(
            list(map(str, [*enter, *command])),
            env=HOST_VARIABLES,
            input=text,
            capture_output=True,
            text=True,
            check=False,
            timeout=TIMEOUT_S,
        )

    def get(self, container, port, path, *curl_flags):
        """The body of an HTTP answer, or None if there is none or it is an error."""
        assert container.process.poll() is None, container.log()
        url = f"http://{container.address}:{port}{path}"
        result = self.call("curl", "--fail", "--max-time", 5, *curl_flags, url)
        return result.stdout if result.returncode == 0 else None

    def wait_for(self, container, port, path):
        eventually(lambda: self.get(container, port, path) is not None, container.log)

    def classify(self, container, port, photo, *grpcurl_flags, model=""):
        """grpcurl's result for a photo, given as its path and box."""
        request = {
            "image": base64.b64encode(photo[0].read_bytes()).decode(),
            "boxes": [dict(zip(("x", "y", "width", "height"), photo[1], strict=True))],
            "model": model,
        }
        return self.call(
            *("grpcurl", "-max-time=20", "-d=@", *grpcurl_flags),
            *(f"{container.address}:{port}", "symbio.v1.SymbioService/Classify"),
            text=json.dumps(request),
        )


def answer_of(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def best_label(answer):
    return answer["objects"][0]["predictions"][0]["label"]

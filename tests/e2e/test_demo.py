"""The script behind `./dev demo`."""

import re
import socket
import subprocess

import pytest

from tests.support.servers import ROOT


def test_the_demo_classifies_draws_and_stops_its_fleet(tmp_path):
    command = [ROOT / "tools" / "demo" / "run", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    answers = re.findall(r"(?m)^(species-\d+)/[^%]*% +(\S+)", result.stdout)
    assert len(answers) == len(list((tmp_path / "pictures").iterdir())) == 6
    assert sum(truth == answer for truth, answer in answers) >= 5
    ports = re.findall(r"listening on 127.0.0.1:(\d+)", result.stderr)
    assert len(ports) == 5
    for port in ports:
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", int(port)), timeout=1)

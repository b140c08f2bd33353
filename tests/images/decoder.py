"""Asks symbio-decode (tests/support/decode.cc) for the pixels of files."""

import re
import subprocess
from pathlib import Path

import numpy as np

from tests.support.servers import BIN


class Decoder:
    def __enter__(self):
        pipe = subprocess.PIPE
        self._process = subprocess.Popen([BIN / "symbio-decode"], stdin=pipe, stdout=pipe)
        return self

    def __exit__(self, *_):
        self._process.communicate()
        assert self._process.returncode == 0

    def __call__(self, data, shrink=1, edges=(0, 0, 1, 1)):
        """The pixels within `edges`, which are fractions, or else the error's text."""
        line = " ".join(map(str, (len(data), shrink, *edges)))
        self._process.stdin.writelines([line.encode(), b"\n", data])
        self._process.stdin.flush()
        answer = self._process.stdout.readline().decode()
        assert answer, "the decoder has crashed"
        if not answer[0].isdigit():
            return answer
        width, height = map(int, answer.split())
        pixels = self._process.stdout.read(3 * width * height)
        return np.frombuffer(pixels, np.uint8).reshape(height, width, 3)

    def peak_bytes(self):
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return 1024 * int(re.search(r"VmHWM:\s*(\d+)", status)[1])

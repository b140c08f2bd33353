"""Puts a running server under load, and reads what that costs its processes."""

import ctypes
import random
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIMEOUT_S = 60


def _cpu_seconds(pid):
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock))
    return time.clock_gettime(clock.value)


def peak_megabytes(server):
    def peak(pid):
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024

    return {name: peak(pid) for name, pid in server.programs().items()}


def saturate(server, requests, callers):
    """Returns images a second, and each program's CPU time in ms an image."""
    programs = server.programs()
    before = {name: _cpu_seconds(pid) for name, pid in programs.items()}
    start = time.perf_counter()
    with ThreadPoolExecutor(callers) as pool:
        list(pool.map(lambda one: server.stub.Classify(one, timeout=TIMEOUT_S), requests))
    rate = len(requests) / (time.perf_counter() - start)
    return rate, {
        name: 1e3 * (_cpu_seconds(pid) - before[name]) / len(requests)
        for name, pid in programs.items()
    }


def latency_ms(server, requests, rate):
    """p50 and p99 under Poisson arrivals, counted from when each call was due."""
    arrivals = random.Random(0)
    calls, ends = [], {}
    due = time.perf_counter()
    for one in requests:
        due += arrivals.expovariate(rate)
        time.sleep(max(0, due - time.perf_counter()))
        call = server.stub.Classify.future(one, timeout=TIMEOUT_S)
        call.add_done_callback(lambda _, due=due: ends.setdefault(due, time.perf_counter()))
        calls.append((due, call))
    for due, call in calls:
        call.result()
        ends.setdefault(due, time.perf_counter())
    cuts = statistics.quantiles([1e3 * (end - due) for due, end in ends.items()], n=100)
    return cuts[49], cuts[98]

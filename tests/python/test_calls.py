"""Long calls: progress, the GIL, Ctrl-C, threads and forks."""

import concurrent.futures
import threading

import numpy as np
import pytest

import kernwell

PRELUDE = """
import os, signal, threading, time, warnings
import numpy as np
import kernwell

edges = np.random.default_rng(0).integers(50_000, size=(200_000, 2))
def labels(**options):
    return kernwell.louvain(edges, threads=4, **options).labels.tobytes()
def endless(**options):
    kernwell.leiden(edges, iterations=10**9, device="cpu", **options)
def in_child(work):
    warnings.simplefilter("ignore")
    if os.fork() == 0:
        signal.alarm(60)
        try:
            print(work())
        except kernwell.DeviceError as error:
            print(error)
        raise SystemExit
    assert os.wait()[1] == 0
"""
EDGES = np.random.default_rng(0).integers(2000, size=(9000, 2))


def test_progress_comes_on_the_callers_thread():
    seen = []

    def note(stage, done):
        seen.append((stage, done, threading.current_thread()))

    kernwell.louvain(EDGES, progress=note)
    assert seen[-1] == ("clustering", 1, threading.current_thread())
    kernwell.gaussian_filter(np.ones((3, 99, 99)), (0, 2, 2), progress=note)
    assert seen[-1][:2] == ("blurring", 1)


def test_an_exception_from_progress_stops_the_call():
    with pytest.raises(ZeroDivisionError):
        kernwell.leiden(EDGES, iterations=10**9, progress=lambda stage, done: 1 / 0)


def test_another_thread_runs_meanwhile_and_ctrl_c_stops_the_call(python):
    script = f"""{PRELUDE}
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    endless()
except KeyboardInterrupt:
    print("stopped", len(labels()) > 0)
"""
    assert python(script) == "stopped True\n"


def test_threads_may_call_at_once():
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda seed: kernwell.louvain(EDGES, seed=seed % 2), range(8)))
    for seed, found in enumerate(results):
        assert (found.labels == results[seed % 2].labels).all()


def test_the_program_may_end_during_a_call_on_a_daemon_thread(python):
    script = f"""{PRELUDE}
class Slow:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)
slow = Slow()
threading.Thread(target=endless, daemon=True).start()
time.sleep(0.5)
print("done")
"""
    assert python(script) == "done\n"


def test_a_forked_child_has_all_its_threads(python):
    script = f"""{PRELUDE}
for _ in range(5):
    before = labels()
    in_child(lambda: labels() == before and len(os.listdir("/proc/self/task")) > 1)
"""
    assert python(script) == "True\n" * 5


def test_a_child_that_was_forked_during_a_call_is_told_so(python):
    script = f"""{PRELUDE}
has_started = threading.Event()
threading.Thread(target=lambda: endless(progress=lambda *_: has_started.set()), daemon=True).start()
has_started.wait()
in_child(labels)
"""
    assert "forked while another thread" in python(script)


def test_a_forked_child_cannot_use_its_parents_driver(python, device):
    script = f"""{PRELUDE}
program = kernwell.Program("KW_KERNEL void idle() {{}}", device="{device}")
program.launch("idle", 1)
in_child(lambda: program.launch("idle", 1))
in_child(lambda: labels(device="{device}"))
in_child(lambda: len(labels()) > 0)
program.launch("idle", 1)
"""
    output = python(script)
    assert output.count("before this process was forked") >= 2
    assert output.endswith("\nTrue\n")

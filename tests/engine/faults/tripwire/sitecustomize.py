"""Makes a fault happen in a compile, at a step that it takes and not at a time, so that no load on the machine matters.

Python imports this in the driver and in every worker. A step is a change to the disk, written as its audit event and
its paths. The fault happens once, just before the step that `count` matching ones of the same process have preceded.
"""

import errno
import itertools
import json
import os
import re
import signal
import sys
import time
from pathlib import Path

WIRE = json.loads(os.environ["PEDSPEC_TRIPWIRE"])
STEP, COUNTS = re.compile(WIRE["step"]), itertools.count()
TRIPPED, RELEASED = Path(WIRE["folder"], "tripped"), Path(WIRE["folder"], "released")
DRIVER = os.getpgrp()


def hold():
    while not RELEASED.exists():
        time.sleep(0.02)


def kill_driver():
    os.kill(DRIVER, signal.SIGKILL)
    hold()  # a worker makes no more progress, and has to notice by itself that it is alone


def ctrl_c():
    os.killpg(DRIVER, signal.SIGINT)
    if os.getpid() != DRIVER:
        hold()


FAULTS = {
    "hold": hold,
    "kill the driver": kill_driver,
    "kill everyone": lambda: os.killpg(DRIVER, signal.SIGKILL),
    "kill this one": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "ctrl-c": ctrl_c,
}


def watch(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if not (writes or event in ("os.rename", "os.remove", "os.link", "os.mkdir", "os.rmdir")):
        return
    step = " ".join(
        [event, *(str(each) for each in arguments[:2] if isinstance(each, str | Path) and "/" in str(each))]
    )
    if WIRE["folder"] in step:
        return
    if writes and WIRE["full"] and WIRE["full"] in step and RELEASED.exists():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if STEP.search(step) and next(COUNTS) == WIRE["count"]:
        try:
            TRIPPED.touch(exist_ok=False)
        except FileExistsError:
            return
        FAULTS[WIRE["fault"]]()


signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts with it ignored
sys.addaudithook(watch)

"""A loop that only wakes and writes, with the same sleep, priority and serial library. It prints its latencies."""

import json
import sys
import time

import serial

from closedloop.loop.family import raise_priority
from closedloop_devices.clock import RealClock

port, frames, fps = serial.Serial(sys.argv[1], 57_600, write_timeout=0.2), int(sys.argv[2]), float(sys.argv[3])
raise_priority()
clock, latencies_s, skipped = RealClock(), [], 0
start_s = clock.now() + 0.05
for number in range(frames):
    due_s = start_s + number / fps
    clock.sleep_until(due_s)
    if clock.now() >= due_s + 1 / fps:
        skipped += 1
        continue
    port.write(b"\xe9\x01\x00")
    latencies_s.append(time.perf_counter() - due_s)
print(json.dumps([latencies_s, skipped]))

"""Time another tracker on frames from a .npy file. This runs in that tracker's own environment.

It prints the median microseconds a frame, and the share of animals that it found.
"""

import json
import sys
import time

import numpy as np


def tracktorlive(frames: np.ndarray, background: np.ndarray, animals: int):
    from tracktorlive import trackutils

    last, now = [[0, 0]] * animals, [[0, 0]] * animals

    def update(frame: np.ndarray) -> int:
        nonlocal last, now
        final, contours, last, now = trackutils.get_contours(frame, 25, last, now, 120, 2000, 20, 1.0)
        found = len(now)
        _, now = trackutils.cleanup_centroids(final, contours, animals, last, now, animals > 1, 0)
        return found

    return update, [np.dstack([255 - frame] * 3) for frame in frames]


def stytra(frames: np.ndarray, background: np.ndarray, animals: int):
    from stytra.tracking.fish import FishTrackingMethod
    from stytra.tracking.pipelines import Pipeline
    from stytra.tracking.preprocessing import BackgroundSubtractor

    pipeline = Pipeline()
    fish = FishTrackingMethod(parent=BackgroundSubtractor(parent=pipeline.root))
    pipeline.setup()
    settings = {"n_fish_max": animals, "fish_area": (120, 1200), "tail_length": 20.0, "threshold_eyes": 60}
    pipeline.deserialize_params({fish.strpath: settings})
    pipeline.run(255 - background)
    return lambda frame: int(np.isfinite(pipeline.run(frame).data[:-1:15]).sum()), list(255 - frames)


name, path, animals = sys.argv[1], sys.argv[2], int(sys.argv[3])
stack = np.load(path)
update, frames = {"TracktorLive": tracktorlive, "Stytra": stytra}[name](stack[1:], stack[0], animals)
times_s, counts = [], []
for frame in frames:
    start_s = time.perf_counter()
    counts.append(update(frame))
    times_s.append(time.perf_counter() - start_s)
print(json.dumps([np.median(times_s) * 1e6, np.mean(counts) / animals]))

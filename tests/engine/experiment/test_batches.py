import json
import re
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

import closedloop
from closedloop.analysis.preference import preference
from closedloop.session.session import find_sessions
from tests.rigs import COMMAND, simulated_frames, wait_for, write_video

NOISE = 'name = "p"\nduration_s = 600\n[cue.a]\nkind = "white_noise"\nrate_hz = 4\nhigh_w_m2 = 1\n'
SHORT = closedloop.Protocol(name="p", duration_s=5)


def film(path, seed=1):
    return write_video(path, (frame for frame, _ in simulated_frames(40, 10, seed, width_px=300, height_px=300)), 10)


def files_in(folder):
    """Without the times of day, and the place of the folder."""
    found = {}
    for file in sorted(filter(lambda path: path.is_file() and path.suffix != ".pdf", folder.rglob("*"))):
        content = json.loads(file.read_bytes()) | {"started": ""} if file.name == "session.json" else file.read_bytes()
        found[re.sub(r"\d{4}-\d\d-\d\d_[\d-]{8}", "", str(file.relative_to(folder)))] = content
    return found


def test_a_cluster_that_loses_a_worker_writes_what_a_plain_run_does(write, tmp_path):
    videos = [film(tmp_path / f"{seed}.avi", seed) for seed in (1, 2)]
    simulate = ["simulate", write("p.toml", NOISE), "--repeats", "4", "--seed", "1", "--out", "data"]
    rest = [
        ["track", *videos, "--mm-per-px", "0.09", "--out", "tracked"],
        ["analyze", "tta", "data", "--out", "results"],
    ]
    for name in ("plain", "cluster"):
        (tmp_path / name).mkdir()
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{free.getsockname()[1]}"
    with ExitStack() as stack:

        def start(*words):
            process = stack.enter_context(subprocess.Popen(words, cwd=tmp_path / "cluster", stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start(
            sys.executable,
            "-m",
            "distributed.cli.dask_scheduler",
            "--host",
            address,
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        )
        worker = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1", "--no-dashboard"]
        doomed, _ = (start(*worker, "--nthreads", "1", "--no-nanny") for _ in range(2))
        for words in (simulate, *rest):
            subprocess.run([*COMMAND, *words], cwd=tmp_path / "plain", check=True, capture_output=True)
        batch = start(*COMMAND, *simulate, "--scheduler", address)
        wait_for(lambda: len(list(tmp_path.glob("cluster/data/.unfinished-*/*/session.json"))) == 2)
        doomed.kill()
        assert batch.wait(150) == 0
        for words in rest:
            assert start(*COMMAND, *words, "--scheduler", address).wait(150) == 0
    plain = files_in(tmp_path / "plain")
    assert files_in(tmp_path / "cluster") == plain and len(plain) > 40


def test_work_that_is_done_is_skipped_and_work_done_twice_counts_once(tmp_path):
    first = closedloop.simulate(SHORT, 2, 1, tmp_path / "data")
    more = closedloop.simulate(SHORT, 2, 1, tmp_path / "data")
    assert [session.path for session in more] == [session.path for session in first]
    tracked = closedloop.track(film(tmp_path / "a.avi"), 0.09, tmp_path / "tracked")
    assert closedloop.track(tmp_path / "a.avi", 0.09, tmp_path / "tracked").path == tracked.path
    assert closedloop.track(film(tmp_path / "a.avi", 2), 0.09, tmp_path / "tracked").path != tracked.path
    closedloop.simulate(SHORT, 2, 1, tmp_path / "data", again=True)
    assert len(find_sessions([tmp_path / "data"])) == 4
    assert preference(tmp_path / "data").tables["preference"]["dishes"][0] == 2


def test_an_analysis_goes_on_past_damage_and_is_repeated_only_after_a_change(tmp_path):
    broken, unreadable, excluded, _ = closedloop.simulate(SHORT, 4, 1, tmp_path / "data")
    (broken.path / "tracks.csv").write_text("nothing")
    (unreadable.path / "session.json").write_text("{")

    def analyse():
        words = [*COMMAND, "analyze", "preference", "data", "--out", "results"]
        return subprocess.run(words, cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    assert (said := analyse()).count("is left out") == 2 and "Wrote" in said
    assert (said := analyse()).count("is left out") == 2 and "Nothing has changed" in said
    excluded.exclude("a test")
    assert (said := analyse()).count("is left out") == 3 and "Wrote" in said


def test_an_address_with_no_scheduler_is_refused():
    with pytest.raises(closedloop.InputError, match="No Dask scheduler"), closedloop.cluster("nonsense://"):
        pass

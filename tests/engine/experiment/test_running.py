import numpy as np
import pytest

import closedloop
from closedloop.experiment.stand_in import simulated_rig
from closedloop.stimulus import Flashes, Gaussian
from tests.rigs import CALIBRATION, CLIP, firmata_light, simulated_frames, write_video

ODOR = Gaussian(center_mm=(1, 3), sigma_mm=2, peak_w_m2=4)


def recorded_rig(path, light=None):
    light = light or {"driver": "simulated", "calibration": CALIBRATION}
    return closedloop.Rig(camera={"driver": "video", "path": path, "mm_per_px": 0.09}, light={"red": light})


def test_the_real_clip_drives_the_port_with_the_field_at_the_head(shared, board, write, tmp_path):
    text = (shared / "examples" / "rig.toml").read_text(encoding="utf-8")
    rig = write(
        "rig.toml", text.replace("/dev/ttyACM0", board.port).replace("../data/single-larva/larva.avi", str(CLIP))
    )
    session = closedloop.run(closedloop.Protocol(name="p", duration_s=60, cue={"odor": ODOR}), rig=rig, out=tmp_path)
    board.unplug()
    tracks, light = session.tracks[session.tracks["t_s"] >= 3], session.light
    assert (session.status, session.simulated, session.frames["frame"].iloc[-1] >= 595) == ("complete", False, True)
    assert (tracks["head_y_mm"] > tracks["tail_y_mm"]).mean() >= 0.99

    codes = (light["drive"] * 255).round().to_numpy()
    assert [value for _, value in board.changes()] == list(codes[np.argmax(codes > 0) :])
    drives, measured = np.transpose(CALIBRATION)
    assert light["w_m2"].to_numpy() == pytest.approx(np.interp(codes / 255, drives, measured), abs=1e-6)

    frames = session.frames.set_index("frame").loc[tracks["frame"]]
    sent = codes[np.searchsorted(light["sent_s"], frames["t_s"] + frames["latency_ms"] / 1000 + 1e-5) - 1]
    wanted = 4 * np.exp(-((tracks["head_x_mm"] - 1) ** 2 + (tracks["head_y_mm"] - 3) ** 2) / 8)
    assert abs(sent - 255 * np.interp(wanted, measured, drives)).max() < 0.52


def test_larvae_gather_at_the_peak_only_if_the_light_reaches_them(tmp_path):
    protocol = closedloop.load_protocol("gaussian-gradient").model_copy(update={"duration_s": 900})
    rig, distances_mm = simulated_rig(protocol).model_dump(), {}
    rig["camera"]["fps"] = 10
    for connected in (True, False):
        rig["light"]["red"]["connected"] = connected
        tracks = closedloop.run(protocol, rig=closedloop.Rig(**rig), out=tmp_path, seed=1, fast=True).tracks
        distances_mm[connected] = np.hypot(tracks["centroid_x_mm"] - 20, tracks["centroid_y_mm"]).mean()
    assert distances_mm[True] < 15 and distances_mm[False] > 25


def test_a_seed_gives_one_flash_train_at_any_frame_rate(tmp_path):
    protocol = closedloop.Protocol(name="p", duration_s=20, cue={"noise": Flashes(rate_hz=3, level_w_m2=0.69)})
    rigs = [simulated_rig(protocol, closedloop.rig.SimulatedCamera(fps=fps)) for fps in (5, 100)]
    slow, quick = (closedloop.run(protocol, rig=rig, out=tmp_path, seed=5, fast=True).light for rig in rigs)
    assert slow.equals(quick) and len(slow) > 80
    assert set(slow["w_m2"]) == {0, 0.69}
    assert np.diff(slow["t_s"][1:-2])[::2] == pytest.approx(0.1)


def test_a_field_holds_while_the_larva_is_lost_and_the_arena_then_ends_as_left(tmp_path):
    frames = [frame.copy() for frame, _ in simulated_frames(50, 10, width_px=300, height_px=300)]
    video = write_video(tmp_path / "v.avi", frames + [np.full_like(frames[0], 25)] * 150, 10)
    protocol = closedloop.Protocol(name="p", duration_s=60, cue={"odor": ODOR.model_copy(update={"sigma_mm": 20})})
    session = closedloop.run(protocol, rig=recorded_rig(video), out=tmp_path, fast=True)
    assert (session.status, session.info["arenas"][0]["status"]) == ("complete", "left")
    assert session.light.query("t_s >= 5")[["t_s", "w_m2"]].to_numpy().tolist() == [[14.9, 0]]
    assert set(session.tracks.query("t_s >= 5")["quality"]) == {"lost"}


def test_a_run_that_never_sees_a_larva_fails(tmp_path):
    video = write_video(tmp_path / "v.avi", [np.full((200, 200), 25, np.uint8)] * 150, 10)
    with pytest.raises(closedloop.RunFailed, match="No larva was found"):
        closedloop.run("white-noise", rig=recorded_rig(video), out=tmp_path, fast=True)


def test_an_exception_in_the_loop_ends_dark_and_keeps_the_data(tmp_path, board):
    video = write_video(tmp_path / "v.avi", (f for f, _ in simulated_frames(60, 30, width_px=300, height_px=300)), 30)
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    protocol = closedloop.Protocol(name="p", duration_s=60, cue={"odor": ODOR.model_copy(update={"sigma_mm": 20})})
    with pytest.raises(closedloop.RunFailed, match="cut short") as failure:
        closedloop.run(protocol, rig=recorded_rig(video, firmata_light(board.port)), out=tmp_path)
    board.unplug()
    session = closedloop.load_session(failure.value.path)
    assert board.changes()[0][1] > 0 and board.level() == 0
    assert session.status == "failed" and len(session.frames) > 0
    assert session.events["event"].iloc[-1] == "fault"


def test_a_fast_run_never_touches_a_real_light_and_is_marked_simulated(tmp_path, board):
    rig = closedloop.Rig(camera={"driver": "simulated"}, light={"red": firmata_light(board.port)})
    protocol = closedloop.Protocol(name="p", duration_s=2, cue={"odor": ODOR})
    assert closedloop.run(protocol, rig=rig, out=tmp_path, fast=True).simulated
    assert board.writes == []

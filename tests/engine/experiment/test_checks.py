import pytest

import closedloop
from closedloop.protocol import library_names
from closedloop.rig import SimulatedCamera
from tests.rigs import firmata_light

FIELD = {"kind": "field", "shape": "gaussian", "sigma_mm": 15, "center_mm": [22, 0], "peak_w_m2": 3}
FLASHES = {"kind": "flashes", "rate_hz": 3, "level_w_m2": 3}
HEAT = {"kind": "temperature", "left_c": 36, "right_c": 20}
MASK = {"red": {"shape": "gaussian", "sigma_mm": 20, "center_mm": [-9, 0]}}
PLATE = {"temperature": {"driver": "simulated"}}


def check(cues, protocol=None, rig=None):
    rig = closedloop.Rig(camera=SimulatedCamera(), light={"red": firmata_light("never-opened")}, **rig or {})
    return closedloop.check(closedloop.Protocol(name="p", duration_s=60, cue=cues, **protocol or {}), rig, "none")


def toward(degrees):
    return {"integration": {"cues": ["a"], "preferred_deg": degrees}}


@pytest.mark.parametrize(
    ("cues", "protocol", "rig", "complaint"),
    [
        ({"a": FIELD, "b": FLASHES}, {}, {}, r"a \+ b can reach 6 W"),
        ({"a": FIELD}, {}, {"profile": MASK}, "corrected for the profile"),
        ({"a": {"kind": "white_noise", "rate_hz": 5000, "high_w_m2": 1}}, {}, {}, "faster than the link"),
        ({"a": FIELD | {"peak_w_m2": 0.1}}, {}, {}, "only 6 output levels"),
        ({"a": FLASHES | {"level_w_m2": 0.005}}, {}, {}, "too few output levels"),
        ({"a": FIELD}, {"animals": 10}, {}, "a group of 10 shares one light"),
        ({"a": FIELD}, {}, {"tracking": {"animals": 3}}, "a group of 3 shares one light"),
        ({"a": FIELD | {"channel": "rde"}}, {}, {}, 'Did you mean "red"'),
        ({"a": {"kind": "ttl"}}, {}, {}, "must name a TTL line"),
        ({"a": HEAT}, {}, {}, "needs a temperature plate"),
        ({"a": HEAT | {"left_c": 55}}, {}, PLATE, "beyond the plate's limits"),
        ({"a": FLASHES}, {"profile": MASK}, {}, "needs a mask"),
        ({"a": FIELD}, toward(180), {}, "pulls against preferred_deg"),
        ({"a": HEAT}, toward(170), PLATE, "pulls against preferred_deg"),
        ({"a": {"kind": "manual", "source_mm": [0, -9]}}, toward(90), {}, "pulls against preferred_deg"),
        ({"a": {"kind": "steady", "level_w_m2": 1}}, toward(0), {"profile": MASK}, "pulls against preferred_deg"),
    ],
)
def test_what_the_rig_cannot_play_is_refused(cues, protocol, rig, complaint):
    with pytest.raises(closedloop.InputError, match=complaint):
        check(cues, protocol, rig)


def test_cues_that_never_overlap_do_not_add_up():
    assert check({"a": FIELD | {"end_s": 30}, "b": FLASHES | {"start_s": 30}}).needs


def test_it_counts_animals_and_bench_hours():
    needs = closedloop.check("thesis-37-light-heat", out="none").needs
    assert sum(need.animals for need in needs) == 10 * 3 * (49 + 30)
    assert needs[0].bench_hours == pytest.approx(49 * 7 / 60)


@pytest.mark.parametrize("name", library_names())
def test_every_library_protocol_passes_and_runs_on_the_simulated_rig(name, tmp_path):
    result = closedloop.check(name, out=tmp_path)
    assert len(result.figure().axes) >= 2 * len(result.plan.protocol.cue)
    short = result.plan.protocol
    if any(getattr(cue, "start_s", 0) > 8 for cue in short.cue.values()):
        session = closedloop.simulate(short, 1, 1, tmp_path, fps=3)[0]
    else:
        short = short.vary({"duration_s": 8})
        session = closedloop.run(short, short.condition_names[-1], out=tmp_path, seed=1, fast=True)
    assert session.status == "complete" and session.light["w_m2"].max() > 0
    assert session.tracks["animal"].nunique() >= (short.animals or 1)

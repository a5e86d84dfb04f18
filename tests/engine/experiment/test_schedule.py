import json
from collections import Counter
from pathlib import Path

import pytest

import closedloop
from closedloop.experiment.planning import assign, checked_plan
from closedloop.experiment.schedule import order
from closedloop.protocol import Animal
from closedloop.session import writer
from tests.rigs import firmata_light

PROTOCOL = closedloop.Protocol(
    name="series",
    duration_s=2,
    cue={"glow": {"kind": "steady", "level_w_m2": 1}, "odor": {"kind": "manual", "instruction": "Add the odor."}},
    conditions={"light": ["glow"], "both": ["glow", "odor"], "dark": []},
    groups={"test": {"genotype": "Or42a", "retinal": True, "control": "bare"}, "bare": {"retinal": False}},
    schedule={"repeats": 4, "repeats_of": {"dark": 2}},
)
REAL = closedloop.Rig(camera={"driver": "video", "path": "v.avi", "mm_per_px": 0.1}, light={"red": firmata_light("x")})


def plan_next(out, rig=REAL, protocol=PROTOCOL, condition=None, group=None, **animal):
    return assign(checked_plan(protocol, rig, 0, False), Path(out), condition, group, Animal(**animal))


def record(plan, out, status="complete", arena_status=None):
    """Leave a session as that run would have, and give its turn."""
    path = writer.create(out, plan.describe(), {}) / "session.json"
    info = json.loads(path.read_text(encoding="utf-8"))
    info["status"], info["arenas"][0]["status"] = status, arena_status or status
    path.write_text(json.dumps(info), encoding="utf-8")
    return plan.arenas[0].condition, plan.arenas[0].group


def test_each_block_holds_each_turn_once_and_fewer_repeats_are_spread_out():
    turns = list(order(PROTOCOL))
    assert [len(set(turns[first:last])) for first, last in [(0, 6), (6, 10), (10, 16), (16, 20)]] == [6, 4, 6, 4]
    assert Counter(turn.condition for turn in turns) == {"light": 8, "both": 8, "dark": 4}
    assert turns[:6] != turns[10:16] and turns != list(order(PROTOCOL.vary({"schedule.seed": 1})))


def test_runs_take_the_series_in_order_until_it_is_complete(tmp_path):
    assert [record(plan_next(tmp_path), tmp_path) for _ in range(20)] == list(order(PROTOCOL))
    with pytest.raises(closedloop.InputError, match="is complete"):
        plan_next(tmp_path)
    assert plan_next(tmp_path, condition="dark").arenas[0].condition == "dark"


def test_only_finished_real_runs_of_this_design_count(tmp_path):
    first, second = list(order(PROTOCOL))[:2]
    assert record(plan_next(tmp_path), tmp_path, "aborted") == first
    assert record(plan_next(tmp_path, rig=None), tmp_path) == first
    assert record(plan_next(tmp_path, protocol=PROTOCOL.vary({"duration_s": 3})), tmp_path) == first
    assert record(plan_next(tmp_path), tmp_path, arena_status="left") == first
    assert record(plan_next(tmp_path), tmp_path) == second
    assert closedloop.check(PROTOCOL, REAL, tmp_path).series.changed == 1


def test_the_animals_details_choose_or_must_fit_the_group(tmp_path):
    arena = plan_next(tmp_path, retinal=False, stage="L3").arenas[0]
    assert (arena.group, arena.animal) == ("bare", Animal(retinal=False, stage="L3"))
    with pytest.raises(closedloop.InputError, match="not those of the group test"):
        plan_next(tmp_path, group="test", genotype="Or67b")


def test_a_real_run_needs_its_manual_cues_and_their_absence_confirmed(tmp_path):
    assert plan_next(tmp_path, condition="dark", group="test").to_confirm == ("There is no odor.",)
    with pytest.raises(closedloop.InputError, match=r"--confirm.*group .*Add the odor"):
        closedloop.run(PROTOCOL, "both", REAL, tmp_path)

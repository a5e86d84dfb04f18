import pytest

from closedloop import Protocol, load_protocol
from closedloop.files.draft import Draft
from closedloop.protocol import library_names
from closedloop.protocol.library import protocol_path

STEADY = {"kind": "steady", "level_w_m2": 1}


@pytest.mark.parametrize("name", library_names())
def test_a_key_that_is_cleared_and_typed_again_leaves_the_file_as_it_was(name):
    draft = Draft(Protocol, protocol_path(name))
    draft.set({("duration_s",): None})
    assert draft.mistakes == [(("duration_s",), "this is missing")]
    draft.set({("duration_s",): int(load_protocol(name).duration_s)})
    assert not draft.is_changed


@pytest.mark.parametrize("cues", ["", "[cue]\na = { kind = 'ttl' }", "[cue.a]\nkind = 'ttl'", "cue.a.kind = 'ttl'"])
def test_tables_are_added_however_the_file_lays_them_out(write, cues):
    draft = Draft(Protocol, write("p.toml", f"name = 'p'\nduration_s = 9\n{cues}\n"))
    draft.set({("cue", "b"): {"kind": "triggered"}, ("animals",): 1, ("groups", "g"): {}})
    draft.set({("cue", "b", "play", "end_s"): 1, ("cue", "b", "on"): "turn"})
    draft.set({("cue", "b", "play", key): value for key, value in STEADY.items()})
    assert (draft.checked().cue["b"].play.level_w_m2, draft.checked().animals, list(draft.value.groups)) == (
        1,
        1,
        ["g"],
    )


def test_saved_elsewhere_it_still_finds_its_files(write, tmp_path):
    write("w.csv", "t_s,w_m2\n0,1\n")
    draft = Draft(Protocol, write("p.toml", "name = 'p'\nduration_s = 9\n[cue.a]\nkind = 'waveform'\nfile = 'w.csv'\n"))
    (tmp_path / "other").mkdir()
    draft.save(tmp_path / "other" / "p.toml")
    assert load_protocol(draft.path).cue["a"].file == tmp_path / "w.csv"

import json
import tomllib

import jsonschema
import pytest

from closedloop import InputError, Protocol, load_protocol, load_rig
from closedloop.protocol.library import LIBRARY, library_names
from closedloop.stimulus import Script

GOOD = """name = "p"
duration_s = 10

[cue.odor]
kind = "field"
shape = "gaussian"
sigma_mm = 5
peak_w_m2 = 1

[cue.land]
kind = "field"
shape = "map"
file = "map.csv"
peak_w_m2 = 1

[conditions]
a = ["odor"]
b = ["land"]
"""


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("sigma_mm", "sigma", 'line 7: cue.odor.sigma: there is no such key. Did you mean "sigma_mm"?'),
        ('"field"', '"feild"', 'line 5: cue.odor.kind: there is no kind "feild". Did you mean "field"?'),
        ('"gaussian"', '"Gausian"', 'line 6: cue.odor.shape: there is no shape "Gausian". Did you mean "gaussian"?'),
        ("= 10", "= -10", "line 2: duration_s: it should be greater than 0"),
        ('b = ["land"]', "", 'line 10: cue.land: no condition uses the cue "land"'),
        ('["odor"]', '["odour"]', 'line 17: conditions.a: there is no cue "odour". Did you mean "odor"?'),
        ("30,40", "30,", "map.csv, line 2, column 2 is empty"),
        ("30,40", "nan,40", "map.csv, line 2, column 1"),
        ("map.csv", "gone.csv", "gone.csv cannot be read"),
    ],
)
def test_a_mistake_is_refused_with_its_place(write, old, new, complaint):
    write("map.csv", "10,20\n30,40\n".replace(old, new))
    with pytest.raises(InputError) as refusal:
        load_protocol(write("p.toml", GOOD.replace(old, new)))
    assert complaint in str(refusal.value)


def test_every_example_loads_as_written(shared):
    for path in (shared / "examples").glob("*.toml"):
        assert (load_rig if path.stem == "rig" else load_protocol)(path).name


@pytest.mark.parametrize("name", library_names())
def test_a_library_protocol_fits_the_schema_and_saves_as_itself(name, tmp_path):
    text, protocol = (LIBRARY / f"{name}.toml").read_text(encoding="utf-8"), load_protocol(name)
    jsonschema.validate(tomllib.loads(text), json.loads(json.dumps(Protocol.model_json_schema())))
    assert load_protocol(protocol.save(tmp_path / "copy.toml")) == protocol
    assert protocol.name == name and text.startswith("#")


def test_a_sweep_varies_one_value_and_names_each_copy():
    sweep = load_protocol("gaussian-gradient").sweep("cue.odor.sigma_mm", [5, 7.5])
    assert [(copy.name[-3:], copy.cue["odor"].sigma_mm) for copy in sweep] == [("m-5", 5), ("7.5", 7.5)]
    with pytest.raises(InputError, match='Did you mean "sigma_mm"'):
        sweep[0].vary({"cue.odor.sigma": 1})


LEVEL = 0.5


def half(t_s, pose, events, tools):
    return LEVEL


def test_a_python_cue_is_saved_beside_the_protocol_with_what_it_uses(tmp_path):
    from closedloop.files.inputs import Inputs
    from closedloop.stimulus import Context

    protocol = Protocol(name="p", duration_s=1, cue={"own": Script(function=half, max_w_m2=1, follows_animal=False)})
    cue = load_protocol(protocol.save(tmp_path / "p.toml")).cue["own"]
    assert cue.runner(Context(1, given_files=Inputs()))(0, None, ())[0] == 0.5

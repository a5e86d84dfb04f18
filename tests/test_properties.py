"""Seeded property tests of the readers, the wire protocol and the protocol round trip."""

import struct
import zlib
from binascii import crc_hqx
from pathlib import Path

import numpy as np
import tomlkit
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import closedloop
from closedloop.files.grids import parse_grid
from closedloop.files.tables import parse_table
from closedloop.files.text import decode
from closedloop_devices.lights.board_link import REPLY_BYTES, SYNC, BoardLink, command
from closedloop_devices.lights.firmata import Firmata

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
numbers = st.floats(-1e6, 1e6).map(lambda number: round(number, 4))
amounts = st.floats(0.01, 50).map(lambda number: round(number, 3))
names = st.text("abéñ_7", min_size=1, max_size=8)


@st.composite
def saved(draw, rows, header=None):
    """As a spreadsheet or a person might."""
    mark, pad = draw(st.sampled_from([",", ";", "\t"])), draw(st.sampled_from(["{}", " {} ", '"{}"']))
    point, case = draw(st.sampled_from("." if mark == "," else ".,")), draw(st.sampled_from([str.lower, str.upper]))
    like_thousands = all(1 <= abs(cell) < 1000 and repr(cell)[-4:-3] == "." for row in rows for cell in row)
    assume(not (like_thousands and mark + point in ("\t,", ";.")))  # which nobody could tell from thousands
    lines = [mark.join(pad.format(repr(cell).replace(".", point)) for cell in row) for row in rows]
    lines.insert(draw(st.integers(0, len(lines))), draw(st.sampled_from(["", mark * (len(rows[0]) - 1)])))
    top = [draw(st.sampled_from(["", "Día dos"]))] + ([mark.join(map(pad.format, map(case, header)))] if header else [])
    text = draw(st.sampled_from(["\n", "\r\n", "\r"])).join(top + lines + [""] * draw(st.integers(0, 2)))
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig"])))


@seeded
@given(st.lists(st.tuples(numbers, numbers), min_size=1, max_size=6), st.data())
def test_a_table_gives_its_numbers_however_it_was_saved(rows, data):
    table = parse_table(Path("t"), decode(data.draw(saved(rows, ["t_s", "w_m2"])), Path("t")), ["w_m2", "t_s"])
    assert list(zip(table.numbers("t_s"), table.numbers("w_m2"), strict=True)) == rows


@seeded
@given(st.lists(st.tuples(amounts, amounts, amounts), min_size=1, max_size=5), st.data())
def test_a_map_gives_its_cells_however_it_was_saved(rows, data):
    assert np.array_equal(parse_grid(Path("m.csv"), data.draw(saved(rows)))[0], rows)


@seeded
@given(st.integers(0, 255), st.integers(0, 255), st.integers(0, 65535), st.integers(0, 71))
def test_a_command_carries_its_fields_and_no_flipped_bit_passes_its_check(what, sequence, value, bit):
    message = command(what, sequence, value)
    assert struct.unpack("<BBBHI", message) == (SYNC, what, sequence, value, zlib.crc32(message[:5]))
    flipped = (int.from_bytes(message) ^ 1 << bit).to_bytes(9)
    assert zlib.crc32(flipped[:5]) != int.from_bytes(flipped[5:], "little")


@seeded
@given(
    st.lists(st.tuples(st.sampled_from(list(REPLY_BYTES)), st.binary(min_size=16, max_size=16), st.binary(max_size=9))),
    st.integers(1, 30),
)
def test_replies_are_found_between_noise_however_the_bytes_arrive(parts, at_once):
    bodies = [bytes([SYNC, kind]) + content[: REPLY_BYTES[kind] - 4] for kind, content, _ in parts]
    replies = [body + crc_hqx(body, 0xFFFF).to_bytes(2, "little") for body in bodies]
    wire = b"".join(noise + reply for (_, _, noise), reply in zip(parts, replies, strict=True)) + bytes(20)
    link, found = BoardLink.__new__(BoardLink), []
    link._heard = b""
    for first in range(0, len(wire), at_once):
        link._heard += wire[first : first + at_once]
        found += link._replies()
    assert found == replies


@seeded
@given(st.integers(0, 127), st.integers(0, 2**14 - 1))
def test_a_firmata_level_holds_only_data_bytes_and_decodes_to_itself(pin, code):
    message = Firmata(port="p", pin=pin)._message(code)
    found, low, high = (message[0] - 0xE0, *message[1:]) if pin < 16 else message[2:-1]
    assert (found, low + 128 * high) == (pin, code) and max(low, high) < 128


def cue(kind, **keys):
    keys = {key: value if isinstance(value, st.SearchStrategy) else st.just(value) for key, value in keys.items()}
    return st.fixed_dictionaries({"kind": st.just(kind), **keys}, optional={"channel": names})


cues = st.one_of(
    cue(
        "field", shape="gaussian", sigma_mm=amounts, peak_w_m2=amounts, center_mm=st.tuples(numbers, numbers).map(list)
    ),
    cue(
        "field", shape="puffs", sigma_mm=amounts, peak_w_m2=amounts, rate_hz=1, wind_mm_s=3, seed=st.integers(0, 2**62)
    ),
    cue("white_noise", rate_hz=amounts, high_w_m2=amounts, distribution=st.sampled_from(["binary", "uniform"])),
    cue("steps", levels_w_m2=st.lists(amounts, min_size=1, max_size=4), step_s=amounts),
    cue("triggered", on=st.sampled_from(["turn", "cast_left"]), play={"kind": "ttl", "end_s": 1}),
)
protocols = st.fixed_dictionaries(
    {
        "name": names,
        "description": st.text(max_size=20),
        "duration_s": amounts,
        "cue": st.dictionaries(names, cues, max_size=3),
    }
)


@seeded
@given(protocols)
def test_a_protocol_is_itself_after_saving_and_in_capitals(tmp_path_factory, data):
    protocol, path = closedloop.Protocol(**data), tmp_path_factory.getbasetemp() / "round-trip.toml"
    assert closedloop.load_protocol(protocol.save(path)) == protocol
    data["cue"] = {
        name: {key.upper(): value.title() if key in ("kind", "shape", "on") else value for key, value in keys.items()}
        for name, keys in data["cue"].items()
    }
    path.write_text(tomlkit.dumps({key.title(): value for key, value in data.items()}), encoding="utf-8-sig")
    assert closedloop.load_protocol(path) == protocol

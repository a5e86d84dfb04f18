"""Write a session for other programs."""

from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd

from closedloop.errors import InputError
from closedloop.session.outputs import output_folder
from closedloop.session.session import Session

PARTS = ("head", "mid", "tail", "centroid")


def to_deeplabcut(session: Session, out: str | Path) -> Path:
    """A row for each of the camera's frames, in millimetres as in `tracks.csv`. The likelihood is 1, or empty."""
    tracks, columns = session.tracks, dict[tuple[str, ...], pd.Series]()
    if not len(tracks):
        raise InputError(f"{session.path} has no tracks to export.")
    for animal, track in tracks.set_index("frame").groupby("animal"):
        for part in PARTS:
            x_mm, key = track[f"{part}_x_mm"], ("closedloop", f"larva{animal}", part)
            columns |= {(*key, "x"): x_mm, (*key, "y"): track[f"{part}_y_mm"], (*key, "likelihood"): x_mm * 0 + 1}
    table = pd.DataFrame(columns).reindex(range(session.frames["frame"].min(), session.frames["frame"].max() + 1))
    table.columns.names, table.index.name = ["scorer", "individuals", "bodyparts", "coords"], None
    with output_folder(Path(out)) as folder:
        table.to_csv(path := folder / f"{session.path.name}-dlc.csv", lineterminator="\n")
    return path


def to_nwb(session: Session, out: str | Path) -> Path:
    try:
        import pynwb
    except ImportError as error:
        raise InputError(
            "Writing NWB needs the extra: install closedloop[nwb], or run `uv sync --extra nwb`."
        ) from error
    info, arenas = session.info, session.info["arenas"]
    about = "; ".join(f"{arena['name']}: condition {arena['condition']}, {arena['animal']}" for arena in arenas)
    genotypes = ", ".join(sorted({arena["animal"]["genotype"] or "not recorded" for arena in arenas}))
    subject = pynwb.file.Subject(
        subject_id=session.path.name,
        species="Drosophila melanogaster",
        sex="U",
        age="P0D/",
        genotype=genotypes,
        description=f"Larvae of unrecorded age. {about}",
    )
    description = f"{'Simulated. ' * session.simulated}{info['protocol']['name']}: {session.status}"
    file = pynwb.NWBFile(
        description,
        session.path.name,
        datetime.fromisoformat(info["started"]),
        subject=subject,
        notes=info["notes"] or None,
    )
    behavior = file.create_processing_module("behavior", "Tracks and events")
    for animal, track in session.tracks.groupby("animal"):
        position, frame = (
            pynwb.behavior.Position(name=f"larva{animal}"),
            f"The centre of {track['arena'].iloc[0]}, with x right and y up",
        )
        for part in PARTS:
            places = track[[f"{part}_x_mm", f"{part}_y_mm"]].to_numpy()
            position.create_spatial_series(
                name=part,
                data=places,
                reference_frame=frame,
                conversion=0.001,
                timestamps=track["t_s"].to_numpy(),
                description=f"The {part}",
            )
        behavior.add(position)
    for (arena, channel), light in session.light.drop_duplicates(["arena", "channel", "t_s"], keep="last").groupby(
        ["arena", "channel"]
    ):
        levels = {
            "data": light["w_m2"].to_numpy(),
            "timestamps": light["t_s"].to_numpy(),
            "unit": "W/m^2",
            "continuity": "step",
        }
        file.add_stimulus(pynwb.TimeSeries(name=f"{arena}-{channel}", description="The light that was sent", **levels))
    events = session.events.fillna({"arena": "", "detail": ""}).astype(
        {"arena": object, "event": object, "detail": object}
    )
    behavior.add(
        pynwb.core.DynamicTable.from_dataframe(
            events.set_axis(np.arange(len(events))), "events", table_description="As events.csv"
        )
    )
    with output_folder(Path(out)) as folder, pynwb.NWBHDF5IO(path := folder / f"{session.path.name}.nwb", "w") as io:
        io.write(file)
    return path

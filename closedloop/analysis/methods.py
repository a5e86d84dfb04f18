"""A methods paragraph, from what the sessions record."""

from typing import Any

from closedloop.analysis.dishes import Study

DEFINITIONS = {
    "closedloop": "head casts of over 20°, until the tail followed one",
    "magat": "stops with a head sweep of over 20°, after runs of at least 2.5 s, as in MAGAT",
    "schulze": "the ends of runs, at a head angle over 18° or a stop, as in Schulze et al. (2015)",
    "braun": "angles over 20° between segments of the path, as in Braun (2015)",
}


def methods(study: Study) -> list[str]:
    """One paragraph for each cohort. Sentences that differ between its sessions are given once each."""
    paragraphs = []
    for cohort, dishes in study.cohorts.items():
        labels = study.labels(cohort)
        retinal = {True: "fed retinal", False: "not fed retinal", None: ""}[cohort.retinal]
        details = ", ".join(filter(None, [cohort.genotype, cohort.stage, retinal]))
        larvae = f"{labels['animals']:,} {'simulated ' * cohort.simulated}larvae" + f" ({details})" * bool(details)
        extent = f"{labels['dishes']:,} dishes, for up to {max(dish.end_s for dish in dishes):.0f} s each"
        sentences = [f"{labels['cohort']}: {larvae} were tracked in {extent}."]
        sentences += [_set_up(dish.session.info) for dish in dishes]
        sentences += [f"The cue {name} had {_settings(cue)}." for name, cue in dishes[0].cues.items()]
        paragraphs.append(" ".join([*dict.fromkeys(sentences), f"Turns were {DEFINITIONS[cohort.definition]}."]))
    return paragraphs


def _set_up(info: dict[str, Any]) -> str:
    timing, rig = info.get("timing", {}), info["rig"]
    rate = (
        f" at {(timing['frames'] + timing['skipped'] - 1) / timing['duration_s']:.0f} fps"
        if timing.get("duration_s")
        else ""
    )
    lights = ", ".join(sorted({light["driver"] for light in rig["light"].values()})) or "none"
    colours = sorted(
        {f", {note['wavelength_nm']:g} nm" for note in rig["calibrated"].values() if note["wavelength_nm"]}
    )
    program = f"closedloop {info['versions']['closedloop']} (light: {lights}{''.join(colours)})"
    return f"They were recorded{rate} and {rig['camera']['mm_per_px']:g} mm a pixel, by {program}."


def _settings(cue: dict[str, Any]) -> str:
    return ", ".join(
        f"{key} ({_settings(value)})" if isinstance(value, dict) else f"{key} {value}"
        for key, value in cue.items()
        if value not in (None, "", {})
    )

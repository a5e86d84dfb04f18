"""`closedloop calibrate`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from closedloop.errors import InputError
from closedloop.files.numbers import number_in
from closedloop_app.cli.terminal import say

app = typer.Typer(help="Measure a rig, and write the result into its file.", no_args_is_help=True)

RigFile = Annotated[Path, typer.Option(help="The rig's TOML file.")]
LightName = Annotated[str | None, typer.Option(help="Which light, if the rig has several.")]
Picture = Annotated[Path | None, typer.Option(help="A saved picture, in place of one from the camera.")]


def _needs_terminal(instead: str) -> None:
    if not (sys.stdin and sys.stdin.isatty()):
        raise InputError(f"There is no terminal to ask on. Give {instead}.")


def _ask_number(question: str) -> float:
    while (number := number_in(typer.prompt(question))) is None:
        say("Give a plain number, such as 1234.5, with no unit and no thousands separator.")
    return number


@app.command()
def scale(
    rig: RigFile,
    points: Annotated[
        tuple[float, float, float, float] | None, typer.Option(help="The column and row of two marks.")
    ] = None,
    mm: Annotated[float | None, typer.Option(help="How far apart the points are.")] = None,
    dish_mm: Annotated[float | None, typer.Option(help="In place of points: the dish's inner diameter.")] = None,
    image: Picture = None,
) -> None:
    """Millimetres a pixel, from two points or from the dish."""
    from closedloop.experiment import calibrate

    if points and mm is not None and dish_mm is None:
        mm_per_px = calibrate.scale_from_points(rig, points[:2], points[2:], mm)
    elif dish_mm is not None and not points:
        mm_per_px = calibrate.scale_from_dish(rig, dish_mm, image)
    else:
        raise InputError("Give either --points and --mm, or --dish-mm.")
    say(f"The scale is {mm_per_px:g} mm a pixel. It is now in {rig}.")


@app.command()
def snapshot(rig: RigFile, out: Path = Path("snapshot.png")) -> None:
    """Save a picture from the camera, to read points from."""
    from closedloop.experiment.workbench import load_draft, save_snapshot

    say(f"Picture: {save_snapshot(load_draft(rig), out)}")


@app.command()
def lens(
    rig: RigFile,
    corners: Annotated[tuple[int, int], typer.Option(help="The chessboard's inner corners, across and down.")],
    square_mm: Annotated[float, typer.Option(help="The side of a square.")],
    image: Picture = None,
) -> None:
    """The lens's distortion and the scale, from a chessboard that fills the view."""
    from closedloop.experiment import calibrate

    distortion, mm_per_px, error_px = calibrate.lens(rig, corners, square_mm, image)
    say(f"Distortion {distortion:g} and {mm_per_px:g} mm a pixel fit to {error_px:.2f} px. They are now in {rig}.")


@app.command()
def light(
    rig: RigFile,
    light: LightName = None,
    readings: Annotated[
        Path | None, typer.Option(help="In place of typing: a table of drive and w_m2, uw_mm2 or mw_cm2.")
    ] = None,
    unit: Annotated[str | None, typer.Option(help="The meter's: W/m2, uW/mm2 or mW/cm2.")] = None,
    steps: Annotated[int, typer.Option(min=2, max=101)] = 11,
    wavelength_nm: float | None = None,
    dial: Annotated[str | None, typer.Option(help="The setting of the driver's dial.")] = None,
) -> None:
    """Irradiance at each drive, from a power meter on the agar where the light is brightest."""
    from closedloop.experiment import calibrate

    if readings:
        measured = calibrate.light_from_table(readings, unit)
    else:
        _needs_terminal("--readings")
        unit = unit or typer.prompt("The meter's unit (W/m2, uW/mm2 or mW/cm2)")
        wavelength_nm, dial = wavelength_nm or _ask_number("Wavelength (nm)"), dial or typer.prompt("The driver's dial")
        measured = calibrate.step_through_drives(
            rig, light, lambda drive: _ask_number(f"Drive {drive:.0%}: reading in {unit}"), unit, steps
        )
    points = calibrate.light(rig, light, measured, wavelength_nm, dial)
    say(f"It reaches {points[-1][1]:g} W/m². The calibration is now in {rig}.")


@app.command()
def profile(
    rig: RigFile,
    light: LightName = None,
    readings: Annotated[Path | None, typer.Option(help="A table of x_mm, y_mm and reading.")] = None,
    image: Annotated[Path | None, typer.Option(help="In place of the guide: white paper under the light.")] = None,
    flat: Annotated[Path | None, typer.Option(help="With --image: even light, for the vignetting.")] = None,
    dark: Annotated[Path | None, typer.Option(help="With --image: no light.")] = None,
) -> None:
    """How the light falls across the arena, from a grid of readings or from guided pictures."""
    from closedloop.experiment import calibrate
    from closedloop.experiment.calibrate.geometry import read_picture

    if readings:
        peak = calibrate.profile_from_table(rig, light, readings)
    elif image and flat:
        peak = calibrate.profile_from_images(rig, light, *map(read_picture, filter(None, [image, flat, dark])))
    else:
        _needs_terminal("--readings, or --image and --flat")
        images = calibrate.take_profile_images(rig, light, lambda step: input(f"{step} Then press Enter."))
        peak = calibrate.profile_from_images(rig, light, *images)
    say(f"The profile is now in {rig}. It is 1 at x = {peak[0]:g}, y = {peak[1]:g} mm: calibrate the light there.")


@app.command()
def hot_side(
    rig: RigFile,
    side: Annotated[
        Literal["left", "right"] | None, typer.Option(help="Where left_port's end is in the image.")
    ] = None,
) -> None:
    """Which controller is at which side of the image."""
    from closedloop.experiment import calibrate

    def ask() -> str:
        answer = ""
        while answer not in ("left", "right"):
            answer = typer.prompt(
                "Lay a coin on the warm end. Is it on the left or the right of the camera's image?"
            ).lower()
        return answer

    if side is None:
        _needs_terminal("--side")
        say("Warming one end. This takes some minutes.")
        side = "left" if calibrate.warm_one_end(rig, ask) == "left" else "right"
    say(f"The ports {'are now exchanged' if calibrate.hot_side(rig, side) else 'were right'} in {rig}.")


@app.command()
def agar(
    rig: RigFile,
    readings: Annotated[
        Path | None, typer.Option(help="In place of typing: a table of set_c, left_c and right_c.")
    ] = None,
) -> None:
    """The agar's temperature at each end, against the set point."""
    from closedloop.experiment import calibrate
    from closedloop.files.tables import read_table

    if readings:
        table = read_table(readings, names := ["set_c", "left_c", "right_c"])
        rows = list(zip(*(table.numbers(name).tolist() for name in names), strict=True))
    else:
        _needs_terminal("--readings")
        say("Each set point takes some minutes to settle.")
        rows = calibrate.step_through_set_points(
            rig,
            lambda set_c: (
                _ask_number(f"At {set_c:g} °C, the agar at the left (−x) end"),
                _ask_number("And at the right"),
            ),
        )
    calibrate.agar(rig, rows)
    say(f"The agar's temperatures are now in {rig}.")

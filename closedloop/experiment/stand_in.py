"""The simulated rig, fitted to a protocol."""

from closedloop.files.mistakes import checked
from closedloop.protocol import Protocol
from closedloop.rig import Arena, Rig, SimulatedCamera, Tracking
from closedloop.stimulus import PlayedCue, Temperature
from closedloop.stimulus.context import USUAL_DISH_MM
from closedloop_devices.lights import SimulatedLight, SimulatedLine
from closedloop_devices.plates import SimulatedPlate

BRIGHTEST_W_M2 = 250.0
"""Above the brightest published stimulus, 207 W/m² (Schulze et al. 2015)."""


def simulated_rig(protocol: Protocol, camera: SimulatedCamera | None = None, dishes: int = 1) -> Rig:
    """It has every light, mask, line and plate that the protocol asks for. Several `dishes` cannot be drawn."""
    camera = camera or SimulatedCamera()
    played = [cue for cue in protocol.cue.values() if isinstance(cue, PlayedCue)]
    named = [cue.channel for cue in played if cue.channel and not cue.is_ttl()]
    lights = dict.fromkeys([*named, *protocol.profile] or ["red"])
    lines = dict.fromkeys(cue.channel or "ttl" for cue in played if cue.is_ttl())
    suffixes = [f"-{number}" for number in range(1, dishes + 1)] if dishes > 1 else [""]
    middle_px = ((camera.width_px - 1) / 2, (camera.height_px - 1) / 2)
    light = SimulatedLight(calibration=((0, 0), (1, BRIGHTEST_W_M2)))
    has_heat = any(isinstance(cue, Temperature) for cue in protocol.cue.values())
    settings = {
        "name": "simulated",
        "camera": camera,
        "tracking": Tracking(animals=protocol.animals or 1),
        "arena": {
            f"dish{suffix}": Arena(
                center_px=middle_px,
                diameter_mm=USUAL_DISH_MM,
                channels={channel: channel + suffix for channel in lights | lines},
            )
            for suffix in filter(None, suffixes)
        },
        "light": {channel + suffix: light for channel in lights for suffix in suffixes},
        "profile": {channel + suffix: shape for channel, shape in protocol.profile.items() for suffix in suffixes},
        "ttl": {channel + suffix: SimulatedLine() for channel in lines for suffix in suffixes},
        "temperature": SimulatedPlate(min_c=0, max_c=60) if has_heat else None,
    }
    return checked(Rig, settings)

"""Hold what a photodiode saw against what the light was told."""

from typing import Literal

from pydantic import Field, PositiveFloat

from closedloop_devices.settings import DeviceSettings

FULL_COUNTS = 1023
NOISE_COUNTS, CLEAR_COUNTS = 4.0, 15.0
"""What it may be off by in any case, and what it must rise by to show that the light is on."""
MOST_MISSES = 4


class Photodiode(DeviceSettings):
    """One that sees only this light. `closedloop calibrate light` fills in its response."""

    input: Literal["A0", "A1"] = "A0"
    dark_counts: float = 0.0
    counts_per_w_m2: PositiveFloat | None = None
    """Without it, the photodiode is not used."""
    tolerance: float = Field(0.15, gt=0, lt=1)
    """The share by which the light may differ from its calibration."""


class Witness:
    """Each reading is a mean since the one before, so flicker is judged as well as steady light."""

    def __init__(self, settings: Photodiode) -> None:
        self._settings, self._gain = settings, settings.counts_per_w_m2 or 1.0
        self._w_m2 = self._dose = self._misses = 0.0
        self._since_s: float | None = None
        self._changed_s = 0.0
        self.fault = ""

    def note_level(self, at_s: float, w_m2: float) -> None:
        self._dose += self._w_m2 * (at_s - self._changed_s)
        self._w_m2, self._changed_s = w_m2, at_s

    def judge(self, at_s: float, counts: float) -> tuple[float, float, bool] | None:
        """The W/m² measured and expected, and whether that confirms the light. The first reading has no start."""
        self.note_level(at_s, self._w_m2)
        since_s, dose, self._since_s, self._dose = self._since_s, self._dose, at_s, 0.0
        if since_s is None or at_s <= since_s:
            return None
        rise, expected = counts - self._settings.dark_counts, dose / (at_s - since_s)
        wanted = min(expected * self._gain, FULL_COUNTS - self._settings.dark_counts)
        agrees = abs(rise - wanted) <= self._settings.tolerance * wanted + NOISE_COUNTS
        if not agrees:
            self._misses += 1
        elif wanted > CLEAR_COUNTS or self._misses < 2:  # darkness between flashes says nothing for the LED
            self._misses = max(self._misses - (1 if wanted > CLEAR_COUNTS else 0.01), 0)
        if self._misses >= MOST_MISSES and not self.fault:
            self.fault = (
                f"The photodiode saw {rise / self._gain:.3g} W/m² where {expected:.3g} was sent. Check the LED's plug "
                "and the driver's dial, or calibrate the light again."
            )
        return rise / self._gain, expected, agrees and (wanted > CLEAR_COUNTS or self._w_m2 == 0)

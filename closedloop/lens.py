"""Radial distortion about the image's centre. A point is column + 1j * row, or an array of them."""

from typing import Any, NamedTuple


class Lens(NamedTuple):
    center: complex
    bulge: float
    """The distortion over the square of the distance to a corner."""

    @classmethod
    def of(cls, image_shape: tuple[int, ...], distortion: float) -> "Lens":
        center = complex(image_shape[1] - 1, image_shape[0] - 1) / 2
        return cls(center, distortion / abs(center) ** 2)

    def straighten(self, seen: Any) -> Any:
        return straightened(seen, *self)

    def bend(self, straight: Any) -> Any:
        """Where a point is seen."""
        seen = straight
        for _ in range(30 if self.bulge else 0):
            seen = seen + (straight - self.straighten(seen)) / 2
        return seen


def straightened(seen: Any, center: complex, bulge: float) -> Any:
    offset = seen - center
    return seen + offset * (bulge * (offset.real**2 + offset.imag**2))

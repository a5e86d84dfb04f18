"""The tracker to beat: OpenCV on a 7 mm window, with the ends found by curvature in NumPy.

It is given a clean background and each animal's true first position.
"""

import cv2
import numpy as np
from numpy.typing import NDArray


class Baseline:
    def __init__(self, background: NDArray, centers_px: NDArray, mm_per_px: float, threshold: int) -> None:
        self.background, self.threshold = background, threshold
        self.centers = [(float(x), float(y)) for x, y in centers_px]
        self.heads = list(self.centers)
        self.half = round(3.5 / mm_per_px)

    def update(self, image: NDArray, t_s: float) -> None:
        for animal, (x, y) in enumerate(self.centers):
            left, top = max(int(x) - self.half, 0), max(int(y) - self.half, 0)
            box = np.s_[top : top + 2 * self.half, left : left + 2 * self.half]
            difference = cv2.subtract(image[box], self.background[box])
            _, mask = cv2.threshold(difference, self.threshold, 255, cv2.THRESH_BINARY)
            contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE, offset=(left, top))
            if not contours:
                continue
            contour = max(contours, key=len)
            moments = cv2.moments(contour)
            if moments["m00"]:
                self.centers[animal] = (moments["m10"] / moments["m00"], moments["m01"] / moments["m00"])
                self.heads[animal] = self._head(contour[:, 0], self.heads[animal])

    @staticmethod
    def _head(points: NDArray, last: tuple[float, float]) -> tuple[float, float]:
        count, reach = len(points), max(len(points) // 8, 1)
        around = np.concatenate([points[-reach:], points, points[:reach]]).astype(np.float32).view(np.complex64)[:, 0]
        middle = around[reach:-reach]
        angle = np.abs(np.angle((around[: -2 * reach] - middle) * (around[2 * reach :] - middle).conj()))
        first = int(angle.argmin())
        second = (
            first + count // 4 + int(np.concatenate([angle, angle])[first + count // 4 :][: count // 2].argmin())
        ) % count
        head = min(complex(middle[first]), complex(middle[second]), key=lambda end: abs(end - complex(*last)))
        return head.real, head.imag

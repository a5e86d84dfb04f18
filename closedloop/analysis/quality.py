"""Whether the data can be trusted."""

import numpy as np
import pandas as pd

from closedloop.analysis.dishes import Dish, Result, Sources, Study, held, load_study
from closedloop.session import columns
from closedloop.session.listing import skipped_percent
from closedloop.session.session import Session


def quality(sessions: Sources | Study) -> Result:
    """A row for each cohort, and one for each session."""
    study, by_cohort = load_study(sessions), []
    for cohort, dishes in study.cohorts.items():
        sums = pd.DataFrame(map(_sums, dishes)).sum()
        row = {name: 100 * sums[name] / sums["rows"] for name in ("lost", "contact", "no_head")}
        row |= {f"ok_{half}": 100 * sums[f"ok_{half}"] / (sums[half] or np.nan) for half in ("dim", "bright")}
        left = sum(dish.arena["status"] == "left" for dish in dishes)
        by_cohort.append(
            study.labels(cohort)
            | {"left": left, "head_swaps": int(sums["swaps"])}
            | {f"{name}_percent": value for name, value in row.items()}
        )
    used = {dish.session.path: dish.session for dishes in study.cohorts.values() for dish in dishes}
    return Result(
        {
            "quality": pd.DataFrame(by_cohort),
            "quality-sessions": pd.DataFrame(_of_session(used[path]) for path in sorted(used)),
        },
        study.notes,
    )


def _sums(dish: Dish) -> dict[str, float]:
    """Tracking that is worse in brighter light would fake a response to it."""
    qualities, times_s = dish.tracks["quality"], dish.tracks["t_s"].to_numpy()
    w_m2 = sum((held(*levels, times_s) for levels in dish.light.values()), np.zeros(len(times_s)))
    counted, is_ok = times_s > 3, (qualities == "ok").to_numpy()  # at first no head is known, whatever the light
    is_bright = w_m2 > w_m2.mean() + 1e-9
    halves = {"dim": counted & ~is_bright, "bright": counted & is_bright}
    sums = {name: float((qualities == name).sum()) for name in ("lost", "contact", "no_head")}
    sums |= {half: rows.sum() for half, rows in halves.items()} | {
        f"ok_{half}": is_ok[rows].sum() for half, rows in halves.items()
    }
    return sums | {"rows": len(times_s), "swaps": (dish.events["event"] == "head_swap").sum()}


def _of_session(session: Session) -> dict[str, object]:
    info, timing = session.info, session.info.get("timing", {"frames": 0, "skipped": 0, "latency_ms": {}})
    light = columns.from_csv(session.path, "light", ["w_m2", "confirmed"])
    w_m2, confirmed = light["w_m2"].to_numpy(), light["confirmed"].to_numpy()
    limits = [min(lamp["max_w_m2"] or np.inf, lamp["calibration"][-1][1]) for lamp in info["rig"]["light"].values()]
    lit = w_m2 > 0
    return {
        "session": session.path.name,
        "status": session.status,
        "skipped_percent": skipped_percent(timing),
        "median_ms": timing["latency_ms"].get("median"),
        "p99_ms": timing["latency_ms"].get("p99"),
        "at_limit_percent": 100 * (w_m2[lit] >= 0.995 * min(limits)).mean() if lit.any() else np.nan,
        "unconfirmed_percent": 100 * (~confirmed[lit]).mean() if lit.any() else np.nan,
        "operator": info["operator"],
        "notes": info["notes"],
    }

"""Figures of fitted models."""

from matplotlib.figure import Figure

from closedloop.analysis.figures.style import BLUE, GREEN, INK, RED, Tables, line, sheet, title


def ln(tables: Tables) -> Figure:
    parts = list(tables["ln-filter"].groupby(["cohort", "channel"], sort=False))
    figure, every = sheet(len(parts), 3)
    for index, ((cohort, channel), part) in enumerate(parts):
        filters, curve, compared = every[3 * index :][:3]
        scaled = part.assign(**{name: part[name] / (part[name].abs().max() or 1) for name in ("average", "glm")})
        filters.axhline(0, color="0.7", linewidth=0.6)
        line(filters, scaled, "lag_s", "average", "0.6", "Average")
        line(filters, scaled, "lag_s", "glm", RED, "GLM")
        filters.set(
            title=title(part, "cohort"),
            xlabel="Time from the turn (s)",
            ylabel=f"Filter on {channel}'s {part['signal'].iloc[0]}, scaled",
        )
        rates = tables["ln-nonlinearity"]
        rates = rates[(rates["cohort"] == cohort) & (rates["channel"] == channel)]
        curve.errorbar(
            rates["x"], rates["rate_hz"], rates["rate_hz_sem"], fmt=".", color=INK, markersize=3, label="Data ± SE"
        )
        line(curve, rates, "x", "sigmoid_hz", BLUE, "Sigmoid")
        line(curve, rates, "x", "gaussians_hz", GREEN, "Ratio of Gaussians")
        curve.set(
            xlabel="Filtered light (SD)", ylabel="Turns a second of running", ylim=(0, 1.5 * rates["rate_hz"].max())
        )
        models = tables["ln-models"][tables["ln-models"]["cohort"] == cohort]
        gains = (models["held_out_log_likelihood"] - models["held_out_log_likelihood"].iloc[0]) / models["turns"]
        compared.barh(models["model"][1:].str.replace(" ", "\n"), gains[1:], color=BLUE, height=0.5)
        compared.set_xlabel("Held-out gain over no light\n(nats a turn)")
        filters.legend()
        curve.legend(loc="upper left")
    return figure

"""The peer of `pipit bench feeds`: one process for each agent, JSON files in folders, polled once a second.

Usage: feeds_baseline.py ROOT AGENT

It is written with care. Messages are batches, each poll empties the inbox, files appear by rename, and a message is
deleted only after its output and the agent's state are written. It does less than pipit: it knows one spelling of
numbers and times, and drops late readings instead of analysing them again.
"""

from __future__ import annotations

import json
import math
import os
import sys
import time

TYPE_CHECKING = False  # importing typing would add to the memory of all 17
if TYPE_CHECKING:
    from typing import Any

    Record = dict[str, Any]

POLL_SECONDS = 1.0
BATCH = 4096
ANALYSERS = ["statistics", "trend", "regression", "risk", "anomalies", "correlation"]
ROOT, AGENT = sys.argv[1:3]


def write(path: str, text: str) -> None:
    temporary = f"{ROOT}/{AGENT}.tmp"
    with open(temporary, "w") as file:
        file.write(text)
    os.replace(temporary, path)


def load(path: str) -> Record:
    try:
        with open(path) as file:
            record: Record = json.load(file)
            return record
    except FileNotFoundError:
        return {}


def send(message: Record, *agents: str) -> None:
    text = json.dumps(message)
    for agent in agents:
        write(f"{ROOT}/{agent}/{time.time_ns()}-{AGENT}.json", text)


def poll_sources() -> None:
    for feed, url in load(f"{ROOT}/sources.json").get(AGENT, {}).items():
        from urllib.request import urlopen

        try:
            with urlopen(url, timeout=20) as response:
                text = response.read().decode()
        except OSError:
            continue
        value = json.loads(text)["price"] if AGENT == "api" else text.partition('id="price">')[2].partition("<")[0]
        send({"feed": feed, "live": True, "rows": [[time.time(), value]]}, "clean")


def local(message: Record, state: Record) -> None:
    import csv
    from itertools import islice

    with open(message["file"], newline="") as file:
        rows = islice(csv.reader(file), 1 + state.get("read", 0), None)
        while batch := list(islice(rows, BATCH)):
            send({"feed": message["feed"], "live": False, "rows": batch}, "clean")
            state["read"] = state.get("read", 0) + len(batch)
            write(state_path(message["feed"]), json.dumps(state))


def clean(message: Record, state: Record) -> None:
    from datetime import datetime

    for row in message["rows"]:
        try:
            row[0] = datetime.fromisoformat(row[0]).timestamp() if isinstance(row[0], str) else row[0]
            row[1] = float(row[1])
        except ValueError:
            row.append("unreadable")
    send(message, "validate")


def validate(message: Record, state: Record) -> None:
    good: list[list[float]] = []
    bad: list[list[float]] = []
    for row in message["rows"]:
        (good if len(row) == 2 and math.isfinite(row[1]) else bad).append(row)
    if bad:
        with open(f"{ROOT}/out/{message['feed']}.quarantine", "a") as file:
            print(json.dumps(bad), file=file)
    send({**message, "rows": good}, "order")


def unseen(message: Record, state: Record) -> list[list[float]]:
    """A message that is repeated after a kill gives nothing the second time."""
    through = state.get("through", -math.inf)
    rows = [row for row in message["rows"] if row[0] > through]
    if rows:
        state["through"] = rows[-1][0]
    return rows


def order(message: Record, state: Record) -> None:
    message["rows"] = sorted(dict(message["rows"]).items())
    message["rows"] = unseen(message, state)
    with open(f"{ROOT}/out/{message['feed']}.series", "a") as file:
        print(json.dumps(message["rows"]), file=file)
    send(message, *(["alerts"] if message["live"] else []), "transform")


def transform(message: Record, state: Record) -> None:
    before, interval = state.get("before"), state.get("interval", math.inf)
    message["rows"] = unseen(message, state)
    for row in message["rows"]:
        gap = before is not None and row[0] - before[0] > 1.5 * interval
        row.append(row[1] / before[1] - 1 if before and before[1] > 0 and not gap else None)
        interval, before = row[0] - before[0] if before else interval, row
    state.update(before=before, interval=interval)
    send(message, *ANALYSERS)


def add_pairs(state: Record, pairs: list[tuple[float, float]]) -> list[float]:
    n, mean_x, mean_y, xx, xy, yy = state.get("moments", [0.0] * 6)
    for x, y in pairs:
        n += 1
        dx, dy = x - mean_x, y - mean_y
        mean_x += dx / n
        mean_y += dy / n
        xx += dx * (x - mean_x)
        xy += dx * (y - mean_y)
        yy += dy * (y - mean_y)
    moments: list[float] = [n, mean_x, mean_y, xx, xy, yy]
    state["moments"] = moments
    return moments


def statistics(rows: list[list[float]], state: Record) -> Record:
    values = [row[1] for row in rows]
    n, _, mean, _, _, yy = add_pairs(state, [(0, value) for value in values])
    state.update(min=min(state.get("min", math.inf), *values), max=max(state.get("max", -math.inf), *values))
    stddev = math.sqrt(yy / max(n - 1, 1))
    return {"count": n, "last": values[-1], "min": state["min"], "max": state["max"], "mean": mean, "stddev": stddev}


def trend(rows: list[list[float]], state: Record) -> Record:
    recent = state["recent"] = (state.get("recent", []) + [row[1] for row in rows[-50:]])[-50:]
    return {"short": sum(recent[-10:]) / len(recent[-10:]), "long": sum(recent) / len(recent), "recent": recent}


def regression(rows: list[list[float]], state: Record) -> Record:
    n, mean_x, mean_y, xx, xy, yy = add_pairs(state, [(row[0], row[1]) for row in rows])
    slope = xy / xx if xx else 0
    margin = 1.96 * math.sqrt(max(yy - slope * xy, 0) / max(n - 2, 1))
    return {"forecast": mean_y + slope * (rows[-1][0] - mean_x), "margin": margin}


def risk(rows: list[list[float]], state: Record) -> Record:
    n, _, _, _, _, yy = add_pairs(state, [(0, row[2]) for row in rows if row[2] is not None])
    peak, deepest = state.get("peak", 0), state.get("deepest", 0)
    for row in rows:
        if row[1] > peak:
            peak = row[1]
        elif peak and 1 - row[1] / peak > deepest:
            deepest = 1 - row[1] / peak
    state.update(peak=peak, deepest=deepest)
    return {"volatility": math.sqrt(yy / max(n - 1, 1)), "drawdown": deepest}


def anomalies(rows: list[list[float]], state: Record) -> Record:
    variance, found = state.get("variance", 0), state.get("found", 0)
    for row in rows:
        if row[2] is not None:
            found += 0 < 36 * variance < row[2] * row[2]
            variance += (row[2] * row[2] - variance) / 50
    state.update(variance=variance, found=found)
    return {"anomalies": found}


def correlation(rows: list[list[float]], state: Record) -> Record:
    own = state["recent"] = (state.get("recent", []) + [[round(row[0]), row[1]] for row in rows[-200:]])[-200:]
    found = {}
    for name in os.listdir(f"{ROOT}/state/correlation"):
        other = dict(load(f"{ROOT}/state/correlation/{name}")["recent"])
        _, _, _, xx, xy, yy = add_pairs({}, [(value, other[at]) for at, value in own if at in other])
        found[name] = xy / math.sqrt(xx * yy) if xx * yy > 0 else None
    return {"correlations": found}


def analyse(message: Record, state: Record) -> None:
    if rows := unseen(message, state):
        figures = globals()[AGENT](rows, state)
        send({"feed": message["feed"], "from": AGENT, "through": state["through"], "figures": figures}, "summary")


def summary(message: Record, state: Record) -> None:
    state.update(message["figures"])
    state.setdefault("through", {})[message["from"]] = message["through"]
    if list(state["through"].values()) == [message["through"]] * len(ANALYSERS):
        text = "{count:.0f} readings; the last is {last}, the mean {mean:.2f}, the forecast {forecast:.2f}.".format(**state)
        send({**state, "feed": message["feed"], "text": text}, "charts", "digest")
        write(f"{ROOT}/out/{message['feed']}.json", json.dumps(state))


def charts(message: Record, state: Record) -> None:
    points = " ".join(f"{i},{-value}" for i, value in enumerate(message["recent"]))
    write(f"{ROOT}/out/{message['feed']}.svg", f'<svg xmlns="http://www.w3.org/2000/svg"><polyline points="{points}"/></svg>')


def alerts(message: Record, state: Record) -> None:
    for _, value in unseen(message, state):
        if value > 100 and not state.get("tripped"):
            print(f"{message['feed']} is {value:.0f}, above 100.", flush=True)
        state["tripped"] = value > 100


def digest(message: Record, state: Record) -> None:
    write(f"{ROOT}/out/{message['feed']}.md", f"# {message['feed']}\n\n{message['text']}\n")


def state_path(feed: str) -> str:
    return f"{ROOT}/state/{AGENT}/{feed}"


def main() -> None:
    while True:
        poll_sources()
        while names := sorted(os.listdir(f"{ROOT}/{AGENT}")):
            for name in names:
                message = load(f"{ROOT}/{AGENT}/{name}")
                state = load(state_path(message["feed"]))
                (analyse if AGENT in ANALYSERS else globals()[AGENT])(message, state)
                if state:
                    write(state_path(message["feed"]), json.dumps(state))
                os.remove(f"{ROOT}/{AGENT}/{name}")
        time.sleep(POLL_SECONDS)


main()

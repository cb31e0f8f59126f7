"""Writes `app.model`, and prints a walk for each binding to replay, with the command's answers.

A line is `sense SECONDS AX AY AZ QX QY QZ`, or `locate` or `track` and then
`SECONDS STATUS X Y RADIUS FLOOR ADDRESS=DBM...`.
"""

import json
import subprocess

import pandas as pd


def zoomloc(line, given=None):
    command = ["zoomloc", *line.split()]
    return subprocess.run(command, input=given, check=True, text=True, capture_output=True).stdout


zoomloc("simulate -o survey.csv --walks --motion survey-motion.csv --scans 900")
zoomloc("simulate -o test.csv --walks --motion motion.csv --scans 100 --seed 2")
zoomloc("train survey.csv -o whole.model --motion survey-motion.csv")
zoomloc("export whole.model -o app.model")

scans = []
for number, rows in pd.read_csv("test.csv").groupby("scan"):
    heard = dict(zip(rows["ap"], rows["rssi"], strict=True))
    scans.append({"time": int(rows["time"].iloc[0]), "readings": heard if number % 4 < 2 else {}})
given = "\n".join(map(json.dumps, scans))

columns = ["time", "ax", "ay", "az", "qx", "qy", "qz"]
lines = [(row[0], 0, "sense", *row) for row in pd.read_csv("motion.csv")[columns].values]
for verb, options in (("locate", ""), ("track", "--track --motion motion.csv")):
    answers = zoomloc(f"locate app.model - --json {options}", given).splitlines()
    for scan, answer in zip(scans, map(json.loads, answers), strict=True):
        expected = (answer[key] for key in ("status", "x", "y", "radius", "floor"))
        readings = (f"{ap}={dbm}" for ap, dbm in scan["readings"].items())
        lines.append((scan["time"], 1, verb, scan["time"], *expected, *readings))
for line in sorted(lines, key=lambda line: line[:2]):
    print(*line[2:])

#!/usr/bin/env python3
"""Time the programs in programs/benchmarks, and the standard libraries: bench.py [QUICKSTEP]."""

import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
RUNS = 3
LIBRARY_JOBS = {
    "one NPC": ["-q", "NPC {}"],
    "200,000 NPCs": ["-q", "NPC {}", "-n", "200000", "--jobs", "1"],
    "1,000 tales": ["-q", "Tale {}", "-n", "1000", "--jobs", "1"],
}


def cpu_seconds(command: list[str]) -> float:
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime


def program_jobs() -> dict[str, list[str]]:
    jobs = {}
    for program in sorted((PROJECT / "programs" / "benchmarks").glob("*.step")):
        (rounds,) = re.findall(r"^# rounds: (\d+)$", program.read_text(), re.MULTILINE)
        jobs[f"{program.stem}, {int(rounds):,} rounds"] = [str(program), "-q", f"Bench {rounds}"]
    return jobs


def main() -> None:
    binary = sys.argv[1] if len(sys.argv) > 1 else str(PROJECT / "target" / "release" / "quickstep")
    for name, arguments in (program_jobs() | LIBRARY_JOBS).items():
        times = [cpu_seconds([binary, "run", "--seed", "1", *arguments]) for _ in range(RUNS)]
        print(f"{name:32} {statistics.median(times):7.3f} s", flush=True)


if __name__ == "__main__":
    main()

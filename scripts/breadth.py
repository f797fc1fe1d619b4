#!/usr/bin/env python3
"""Times the built-ins on small and large inputs, to catch any whose cost grows faster than its input.

    scripts/breadth.py [--binary target/release/quickstep] [WORD]

Each case runs at two sizes, a hundredfold apart. Times are processor time, start-up included. A case is
flagged if the large run takes over `--budget` seconds, or too many steps for its size. Nothing linear
comes near either.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

SIZES = (1_000, 100_000)
STEPS_EACH = 200

PRELUDE = """
predicate Each ?i.
Each ?i: [Between 1 Size ?i]
Numbers ?list: [FindAll ?i [Each ?i] ?list]
Words ?list: [FindAll ?w [And [Each ?i] [Format |w{0}| [?i] ?w]] ?list]
Pairs ?list: [FindAll [?i [x ?i]] [Each ?i] ?list]
Chain 0 [].
Chain ?n [?n | ?rest]: [Chain @(- ?n 1) ?rest]
Repeat ?task: [Round Size ?task]
Round 0 ?.
Round ?n ?task: [?task ?n] [Round @(- ?n 1) ?task]
Wide ?s: [Words ?names] [Extend ?names ?s]
Extend [] ?.
Extend [?name | ?names] ?s: [FeatureValue ?s ?name 1] [Extend ?names ?s]
Long ?word: [Words ?list] [JoinWords ?list _ ?word]
Babble: [ForEach [Each ?i] [Write ?i]]
Noted ?.
fluent Has ?a ?b.
[function] fluent Value ?key ?value.
[remembered] Square ?n ?m: [set ?m = ?n * ?n]
Store ?i: [now [Has ?i @(+ ?i 1)] [Value ?i [x ?i]]]
Fill: [Repeat Store]
"""

# NAME | BODY :: METHOD ; METHOD. `[Repeat Do]` calls `Do ?i` once for each element.
CASES = """
unify, compare   | [Pairs ?a] [Pairs ?b] [= ?a ?b] [Identical ?a ?b] [Not [Precedes ?a ?b]] [Not [Different ?a ?b]]
Ground, CopyTerm | [Chain Size ?a] [Ground ?a] [Tuple ?a] [CopyTerm ?a ?b] [Length ?b Size]
copy variables   | [FindAll [? ?] [Each ?] ?a] [CopyTerm ?a ?b] [= ?a ?b] [Write ?a]
Write            | [Pairs ?a] [Write ?a] [WriteVerbatim ?a] [WriteCapitalized ?a] [StringForm ?a ?]
line breaks      | [Repeat Do] :: Do ?i: [FreshLine] [NewLine] [Paragraph] [ForceSpace]
markers          | [Repeat Do] :: Do ?i: [a] owl hoot[s] [WriteConcatenated ?i th]
suffix           | [Repeat Do] :: Do ?i: owl [Twice] ; [suffix] Twice ?w: ?w ?w
SaveText         | [SaveText [Babble] ?t] [Rendered ?t ?] [Write ?t] [IgnoreOutput [Babble]] [ClearOutput]
SaveText, often  | [Repeat Do] :: Do ?i: owl [SaveText [Write ?i] ?] [IgnoreOutput [Write ?i]]
Parse            | [SaveText [Babble] ?t] [Parse [Repeat Do] ?t] :: Do ?: ?x
Map              | [Numbers ?a] [Map !(lambda ?x ?y: [= ?y [?x]]) ?a ?]
Map, big lambda  | [Numbers ?a] [Map !(lambda ?x ?y: [Length ?a ?y]) ?a ?]
And, Or          | [FindAll [Number ?i] [Each ?i] ?all] [Slice ?all 0 900 ?g] [Call [And | ?g]] [DoAll [Or | ?g]]
CountAttempts    | [CountAttempts ?n] [= ?n Size]
FindUnique       | [FindUnique [?i ?] [Each ?i] ?] [FindFirstNUnique Size {n: ?i} [Each ?i] ?]
Sum, Product     | [Sum ?i [Each ?i] ?] [Product ?x [And [Each ?] [= ?x 1]] ?]
DoAll            | [DoAll [Each ?i] [Write ?i]]
ForEach, Every   | [ForEach [Each ?i] [Store ?i]] [Every [Has ?a ?] [Store ?a]]
ForEach, states  | [ForEach [And [Each ?i] [Store ?i]] [Store @(- Size)]]
separators       | [AccumulateOutputWithSeparators [Each ?i] [Write ?i] "," "and"]
Maximal          | [Fill] [Maximal ?i [Each ?i] [Store ?i] [Write ?i]] [Minimal ?j [Has ?j ?]]
Maximal, deep    | [Chain Size ?a] [Maximal ?i [In ?i ?a] [= ?b ?a]] :: [predicate] In ?x [? | ?t]: [In ?x ?t] ; In ?x [?x | ?].
TreeSearch       | [TreeSearch 1 ? ? Next Goal Score] :: [predicate] Next ?n ?m: [Between 0 1 ?d] [set ?m = 2 * ?n + ?d] ; [predicate] Goal Size. ; Score ?n @(- ?n).
discarding state | [Fill] [Repeat Do] :: Do ?i: [CallDiscardingStateChanges [Store ?i]]
CallResult       | [Repeat Do] :: Do ?i: [CallResult [Throw ?i] ?] [Or [And] [And]]
Member           | [Numbers ?a] [Chain Size ?b] [DoAll [Member ? ?a]] [DoAll [Member ? ?b]] [DoAll [FastMember ? ?b]]
Member, first    | [Chain Size ?a] [ForEach [Each ?] [Member ? ?a]]
Nth, Length      | [Numbers ?a] [ForEach [Between 0 @(- Size 1) ?i] [Nth ?a ?i ?] [Length ?a ?]]
Cons             | [set Pile = []] [Repeat Do] :: Do ?i: [Cons ?i Pile ?more] [set Pile = ?more]
add, removeNext  | [set Pile = empty] [Repeat Do] [Repeat Undo] :: Do ?i: [add [?i] Pile] ; Undo ?: [removeNext ? Pile]
add structures   | [set Pile = empty] [Repeat Do] [Repeat Undo] :: Do ?i: [add {n: ?i} Pile] ; Undo ?: [removeNext ? Pile]
queue            | [set Line = EmptyMaxQueue] [Repeat Do] [Repeat Undo] :: Do ?i: [add [x ?i] Line] [Length Line ?] ; Undo ?: [removeNext ? Line]
sorting          | [Pairs ?a] [Shuffled ?a ?b] [Sorted ?b ?] [SortedByKey ?b ?] [Reversed ?b ?] [Distinct ?b ?]
Concatenated     | [Pairs ?a] [Concatenated ?a ?b] [Slice ?b 1 Size ?]
RandomElement    | [Numbers ?a] [DoAll [RandomElement ?a ?]] [ForEach [Each ?] [RandomElement ?a ?]]
WeightedChoice   | [ForEach [Each ?] [WeightedChoice ?i [Between 1 Size ?i]]]
weights, by list | [Numbers ?a] [WeightedChoice ?i [Member ?i ?a]] [TotalWeight ?j [Member ?j ?a] ?]
random numbers   | [Repeat Do] :: Do ?i: [RandomFloat 0 1 ?] [Gaussian 0 1 ?] [RandomIntegerInclusive 0 ?i ?]
Hashtable        | [Slices ?t] [ForEach [Each ?i] [?t ?i ?]] [DoAll [?t ? ?]] :: Slices ?t: [Numbers ?a] [Slice ?a 0 1000 ?b] [Call [Hashtable | ?b] ?t]
wide structure   | [Wide ?s] [DoAll [HasFeature ?s ?]] [DoAll [FeatureValue ?s ? ?]] [Write ?s] [SampleFeatures ?s ?]
wide, unified    | [Identical Record Record] [CopyTerm Record ?s] [= ?s Record] [DoAll [SampleFeatures ?s ?]]
long word        | [Long ?w] [Upcased ?w ?] [Capitalized ?w ?] [SplitWord ?w _ ?] [SplitWord ?w || ?] [Contains ?w w9] [Write ?w]
word by letters  | [Long ?w] [ForEach [Each ?i] [Substring ?w 0 1 ?] [StartsWith ?w w] [EndsWith ?w |0|]]
new words        | [Words ?a] [ForEach [Member ?w ?a] [NounSingularPlural ?w ?] [Upcased ?w ?]] [Closest w ?a ?]
interpolation    | [Numbers ?a] [LinearInterpolate 7.5 ?a ?a ?]
entries, by key  | [Fill] [ForEach [Each ?i] [Has ?i ?] [Has ? @(+ 1 1)] [Value ?i ?]]
entries, by term | [Fill] [ForEach [Each ?i] [Value ? [x ?i]]]
entries, changed | [Fill] [Repeat Do] :: Do ?i: [now [Value ?i ?i]] [Once [Value ? ?i]] [now [Not [Has ?i @(+ ?i 1)]]]
entries, retired | [Repeat Do] :: Do ?i: [now [Has here ?i]] [Once [Has here ?x]] [now [Not [Has here ?x]]]
ResetFluent      | [Repeat Do] :: Do ?i: [Store ?i] [ResetFluent Has] [NotAny [Has ? ?]]
random entries   | [Repeat Do] [ForEach [Each ?] [Lot ?]] :: [randomly] fluent Lot ?n. ; Do ?i: [now [Lot ?i]]
remembered       | [Repeat Do] [Repeat Do] :: Do ?i: [Square ?i ?]
exclusion tree   | [Repeat Do] [DoAll [/n/?/at!?]] [ElDump] [Repeat Undo] :: Do ?i: [ElStore [/n/?i/at!inn]] [/n/?i] ; Undo ?i: [ElDelete [/n/?i]]
PreviousCall     | [Repeat Do] [DoAll [PreviousCall [Noted ?]]] :: Do ?i: [Noted ?i] [Not [PreviousCall [Noted 0]]]
UniqueCall       | [Repeat Do] :: Do ?i: [UniqueCall [Noted ?i]]
UniqueCall, term | [Repeat Do] :: Do ?i: [UniqueCall [Noted [x ?i]]]
frames           | [Repeat Noted] [LastMethodCallFrame ?f] [DoAll [GoalChainAncestor ?f ?]] [DoAll [CallerChainAncestor ?f ?]]
AddButton        | [ForEach [Each ?i] [AddButton ?i [Noted ?i]]]
Test             | [Test [Noted 1] Size]
table            | [ForEach [Each ?i] [Row ?i ?w ?] [Row ? ?w ?]] [DoAll [Row ? ? ?]]
reflection       | [DoAll [TaskMethod Row ?]] [DoAll [Method [Row ? ? ?] ?]] [Listing Row] [DoAll [TaskCalls ? ?]]
Method, by key   | [ForEach [Each ?i] [Method [Row ?i ? ?] ?]]
rules            | [ForEach [Each ?i] [Rule ?i]] [DoAll [Rule ?]]
partial order    | [DoAll [Below 0 ?]] [ForEach [Each ?i] [Quick 0 ?i]] :: [meta PartialOrder] predicate Below ?a ?b. ; Below 0 ?b: [Each ?b] ; [meta FastPartialOrder] predicate Quick ?a ?b. ; Quick 0 ?b: [Each ?b]
JSON             | [Pairs ?pairs] [Words ?words] [= ?result [?pairs ?words]]
"""


def write_project(folder: Path, body: str, methods: str, size: int) -> list[str]:
    """Writes what the case needs, and gives the arguments that run it."""
    lines = [f"initially: [set Size = {size}]", PRELUDE, *methods.split(" ; ")]
    # The step limit is looked at only when a task is called.
    lines.append(f"Main ?result: {body} [Round 2 Noted]")
    arguments = [str(folder), "--query", "Main ?result", "--format", "json"]
    arguments += ["--max-steps", str(STEPS_EACH * size)]
    if "Row" in body:
        (folder / "Row.csv").write_text(
            "n,word,rest\n" + "".join(f"{n},w{n},{n % 7}\n" for n in range(1, size + 1))
        )
    if "Rule" in body:
        lines += [
            "predicate Rule ?n.",
            *(f"Rule {n}: w{n}" for n in range(1, size + 1)),
        ]
    if "Record" in body:
        (folder / "record.json").write_text(
            json.dumps({f"f{n}": n for n in range(size)})
        )
        arguments += ["--data", f"Record={folder / 'record.json'}"]
    (folder / "main.step").write_text("\n".join(lines) + "\n")
    return arguments


def seconds(
    binary: str, body: str, methods: str, size: int, budget: int
) -> float | str:
    """The processor time that a case takes, or what went wrong."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (budget, budget))

    with tempfile.TemporaryDirectory() as folder:
        command = [binary, "run", *write_project(Path(folder), body, methods, size)]
        before = used()
        done = subprocess.run(
            command, capture_output=True, text=True, preexec_fn=cap, check=False
        )
    if done.returncode < 0:
        return f"stopped after {used() - before:.1f} s"
    return (
        used() - before
        if done.returncode == 0
        else (done.stdout or done.stderr).strip()[:200]
    )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "word", nargs="?", default="", help="run only the cases whose names hold this"
    )
    parser.add_argument("--binary", default="target/release/quickstep")
    parser.add_argument("--budget", type=int, default=2)
    options = parser.parse_args()
    flagged = 0
    print(f"{'':18}" + "".join(f"{size:>12,}" for size in SIZES))
    for line in CASES.strip().splitlines():
        name, _, rest = line.partition(" | ")
        if options.word in name:
            body, _, methods = rest.partition(" :: ")
            times = [
                seconds(options.binary, body, methods, size, options.budget)
                for size in SIZES
            ]
            flagged += any(isinstance(time, str) for time in times)
            cells = (
                f"  {time}" if isinstance(time, str) else f"{time * 1000:9.0f} ms"
                for time in times
            )
            print(f"{name.strip():18}" + "".join(cells), flush=True)
    return int(flagged > 0)


if __name__ == "__main__":
    sys.exit(main())

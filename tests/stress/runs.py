"""Spreads seeded runs over processes and reports them, or replays one."""

import io
import os
import time
from functools import cache, partial

from tests.stress import schedule
from tests.stress.processes import outcomes

RUN_ACTIONS = 600


@cache
def prepare():
    """Load what every run needs, so that each starts quickly and from the same state."""
    schedule.install()
    from tests.stress.session import Session

    if not os.environ.get("BAMSTUDIO_TWINS"):
        warm_up()
    return Session


def warm_up():
    """Load the compiled loops, or the state of their cache would decide when they take over."""
    import bamstudio as bs
    from bamstudio.memories import compiled_loops
    from bamstudio.project.document import examples
    from bamstudio.results.mal import settling_of

    bits, project = [[1, -1, 1], [-1, -1, 1]], bs.Project.load(examples()[0])
    compiled_loops.choice.mode = "always"
    bs.Hopfield().fit(bits).recall(bits[0])
    bs.Hopfield().fit(bits).recall_many(bits)
    compiled_loops.choice.mode = ""
    settling_of(project)
    bs.figure(project).savefig(io.BytesIO())


def run(seed, actions):
    prepare()(seed, min(actions, RUN_ACTIONS)).run()


def replay(seed, actions):
    prepare()
    (outcome,) = outcomes({seed: partial(run, seed, actions)}, is_quiet=False)
    print(f"Seed {seed} {outcome.problem or 'passed'}.")
    return bool(outcome.problem)


def spread(first, actions, processes):
    prepare()
    left = range(actions, 0, -RUN_ACTIONS)
    jobs = {seed: partial(run, seed, count) for seed, count in enumerate(left, first)}
    started, done, themes, seconds, failed = time.monotonic(), 0, 0, 0.0, []
    for seed, problem, lines, spent, megabytes in outcomes(jobs, processes):
        places = [at for at, line in enumerate(lines) if line.startswith("#")]
        done, seconds = done + len(places), seconds + spent
        themes += lines.count("restyle Ctrl+T")
        cost = f"{len(places)} actions, {spent:.0f} s of processor time and {megabytes} MB"
        print(f"Seed {seed} {problem or 'passed'} after {cost}.", flush=True)
        if problem:
            failed.append(seed)
            print(*lines[min(places[-3:], default=0) :], sep="\n")
    print(
        f"{done:,} actions and {themes} theme switches in {(time.monotonic() - started) / 60:.1f}"
        f" minutes, at {done / seconds:.0f} actions a second of processor time."
    )
    for seed in failed:
        print(f"To see the failure again: .ci/stress --replay {seed}")
    return bool(failed)

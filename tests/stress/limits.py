"""The largest jobs that the manual allows, each under a cap on time and memory."""

import signal
import time
from functools import partial
from pathlib import Path

import numpy as np

import bamstudio as bs
from bamstudio.core.work import Cancelled, cancellable, chance_to_cancel
from bamstudio.mal.network import MAX_LETTERS
from bamstudio.mal.relevance import MAX_IMAGES
from bamstudio.patterns.letters import templates
from bamstudio.project.document import examples
from bamstudio.project.mal import MalState
from bamstudio.project.mal_letters import Letters
from bamstudio.results.mal import relevance_of, settling_of
from bamstudio.studies.axes import MAX_POINTS
from bamstudio.studies.capacity import MAX_STORED_CELLS
from bamstudio.studies.capacity_settings import MAX_UNITS
from tests.stress.processes import outcomes
from tests.stress.runs import warm_up

MOST_SECONDS = 600
STUDY_SECONDS = 20  # of processor time, after which a study that may take hours is cancelled


def animation(ending):
    project = bs.Project.load(examples()[0]).replace(workspace="mal")
    bs.export(project, path := Path(f"longest.{ending}"), name="landscape", seconds=60)
    print(f"It wrote {path.stat().st_size / 1e6:.1f} MB.")


def _most_letters(preset):
    images = templates(64)
    rows = np.arange(MAX_LETTERS) % len(images)
    shifted = [np.roll(images[row], at // len(images) - 3, 1) for at, row in enumerate(rows)]
    letters = Letters.of(np.array(shifted), [f"L{at}" for at in range(MAX_LETTERS)])
    return bs.Project(workspace="mal", mal=MalState(letters=letters).choosing(preset))


def settling(preset):
    project = _most_letters(preset)
    settling_of(project)
    bs.export(project, "settled.png", name="landscape")


def _progress(*_):
    """As in the window, each report of progress is a chance to cancel."""
    chance_to_cancel()


def _for_a_while(work):
    """Run work to its end or cancel it, and say how long it went without a chance to cancel."""
    times = [time.process_time()]

    def is_late():
        times.append(time.process_time())
        return times[-1] - times[0] > STUDY_SECONDS

    try:
        with cancellable(is_late):
            work()
        print("It finished.", end=" ")
    except Cancelled:
        print("It was cancelled.", end=" ")
    is_late()
    print(f"Its longest step took {np.diff(times).max():.2f} s.")


def relevance():
    project = _most_letters("paper")
    most = project.mal.relevance.replace(each=MAX_IMAGES // MAX_LETTERS)
    project = project.replace(mal=project.mal.replace(relevance=most))
    _for_a_while(partial(relevance_of, project, _progress))


def study(kind, **settings):
    _for_a_while(lambda: bs.export(kind(**settings).run(_progress), "study.png"))


_WIDEST = {"units_x": MAX_UNITS, "units_y": MAX_UNITS, "load": MAX_STORED_CELLS / MAX_UNITS**2}
JOBS = {
    "gif": partial(animation, "gif"),
    "mp4": partial(animation, "mp4"),
    **{f"mal-{name}": partial(settling, name) for name in ("paper", "elastic", "guided")},
    "mal-relevance": relevance,
    "capacity-units": partial(study, bs.CapacityStudy, along="noise", **_WIDEST),
    "capacity-probes": partial(study, bs.CapacityStudy, data_sets=200, probes=1000),
    "sweep-points": partial(
        study,
        bs.Sweep,
        models=[bs.Hopfield()],
        count=5,
        repeats=1,
        vary={"share": np.linspace(0, 1, MAX_POINTS).tolist()},
    ),
    "association": partial(study, bs.AssociationStudy, draws=10_000),
    "generation": partial(study, bs.GenerationStudy, per_class=1000),
    "recognition": partial(study, bs.RecognitionStudy, trials=10_000, size=64),
}


def _capped(job):
    signal.alarm(MOST_SECONDS)
    job()


def try_limits(names):
    if unknown := set(names) - set(JOBS):
        return f"There is no job named {unknown.pop()}. Choose from {', '.join(JOBS)}."
    has_failed = False
    warm_up()  # loading a library happens once, and cannot be cancelled
    for done in outcomes({name: partial(_capped, JOBS[name]) for name in names or JOBS}):
        cost = f"{done.seconds:.0f} s of processor time and {done.megabytes} MB"
        print(f"{done.name} {done.problem or 'passed'} after {cost}.", flush=True)
        print(*(f"    {line}\n" for line in done.lines), sep="", end="", flush=True)
        has_failed |= bool(done.problem)
    return has_failed

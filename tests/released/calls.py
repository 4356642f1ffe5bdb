"""Seeded calls of what fb225fb released. Their results stand in `fb225fb/results.json`.

That record was made by the release itself, and is never made again.
"""

import contextlib
import io
import itertools
import json
import warnings
import zlib
from functools import partial
from pathlib import Path

import numpy as np

import bamstudio as bs
from bamstudio.cli import main

CALLS = {}
KERNELS = {
    "linear": lambda: bs.Linear(),
    "degree 2": lambda: bs.Polynomial(),
    "degree 3, no offset": lambda: bs.Polynomial(3, 0),
    "rbf": lambda: bs.RBF(),
    "soft rbf": lambda: bs.RBF(gamma=0.03),
    "exponential": lambda: bs.Exponential(base=1.2),
}
METHODS = ("gradient", "stochastic", "hill_climb", "steepest", "lowest")


def call(function):
    CALLS[function.__name__] = function
    return function


def digest(array):
    """The shape and a checksum of an array of whole numbers."""
    array = np.asarray(array)
    assert np.array_equal(array, array.astype(np.int64))
    return f"{array.shape} {zlib.crc32(array.astype('<i8').tobytes()):08x}"


def bits(seed, *shape):
    return np.random.default_rng(seed).choice([-1.0, 1.0], shape)


def damaged(patterns, seed, share=0.2):
    """Noisy copies. The second also has unknown units."""
    cues = patterns * np.where(np.random.default_rng(seed).random(patterns.shape) < share, -1, 1)
    cues[1].flat[:7] = np.nan
    return cues


def told(trace):
    return {
        "x": digest(trace.x),
        "y": None if trace.y is None else digest(trace.y),
        "outcome": str(trace.outcome),
        "method": trace.method,
        "signs": trace.energy_signs.tolist(),
        "logs": trace.log_energies.tolist(),
    }


def _bam(kernel, method, learning):
    x, y = bits(1, 14, 5, 7), bits(2, 14, 24)
    memory = bs.BAM(KERNELS[kernel](), learning=learning).fit(x, y)
    many = memory.recall_many(x=damaged(x, 3), method=method, seed=5)
    return {
        "from x": told(memory.recall(damaged(x, 3)[0], method=method, seed=5)),
        "unknown": told(memory.recall(x=damaged(x, 3)[1], method=method, max_steps=1)),
        "from y": told(memory.recall(y=damaged(y, 4)[2], method=method, seed=1)),
        "many": [digest(many.x), digest(many.y), many.outcomes.tolist()],
        "energy": memory.energy(x[0], y[1]),
    }


def _hopfield(kernel, method):
    x = bits(6, 7, 70)
    memory = bs.Hopfield(KERNELS[kernel]()).fit(x)
    many = memory.recall_many(damaged(x, 7, 0.3), method, 100, 2)
    traces = [memory.recall(cue, method, seed=2) for cue in damaged(x, 7, 0.3)[:3]]
    factor, offset = (70, -70 * 7 / 2) if kernel == "linear" else (1, 0)  # the changelog's step
    return {
        "traces": [told(memory.in_convention(trace, "paper")) for trace in traces],
        "many": [digest(many.x), many.y, many.outcomes.tolist()],
        "energy": factor * memory.energy(x[0]) + offset,
    }


def _classifier(rule, kernel):
    rng = np.random.default_rng(8)
    labels = np.arange(60) % 4
    images = np.clip(bits(9, 4, 6, 6)[labels] * 0.3 + rng.normal(0, 0.6, (60, 6, 6)), -1, 1)
    return [
        bs.Classifier(rule, KERNELS[kernel](), seed=3).fit(a[:40], labels[:40]).predict(a[40:])
        for a in (images, images > 0)
    ]


for _key in itertools.product(KERNELS, METHODS, ("hebbian", "pseudoinverse")):
    CALLS["bam, " + ", ".join(_key)] = partial(_bam, *_key)
for _key in itertools.product(KERNELS, ("hill_climb", "steepest")):
    CALLS["hopfield, " + ", ".join(_key)] = partial(_hopfield, *_key)
for _key in itertools.product(
    ("nearest", "bam", "stochastic", "lebam", "caputo"), ("rbf", "degree 2")
):
    CALLS["classifier, " + ", ".join(_key)] = partial(_classifier, *_key)


@call
def fields():
    classes = [getattr(bs, name) for name in RELEASED_NAMES]
    return {
        kind.__name__: {name: repr(value) for name, value in kind() if np.isscalar(value)}
        for kind in classes
        if hasattr(kind, "model_fields")
    }


@call
def grey_patterns_under_the_papers_methods():
    x, y = (np.random.default_rng(seed).uniform(-1, 1, (6, 20)) for seed in (1, 2))
    memories = [bs.BAM(kernel).fit(x, y) for kernel in (bs.RBF(0.2), bs.Polynomial(3))]
    return [told(memory.recall(x[2], method=m)) for memory in memories for m in METHODS[:4]]


@call
def continuous_recall_of_bits():
    x, y = bits(1, 6, 20), bits(2, 6, 12)
    trace = bs.BAM(bs.RBF(0.1)).fit(x, y).recall(damaged(x, 3)[1], method="continuous")
    return [trace.x.round(3), trace.y.round(3), str(trace.outcome)]


@call
def two_kernels():
    x, y = bits(1, 20, 40), bits(2, 20, 16)
    memory = bs.BAM(bs.RBF(0.1), bs.Polynomial(3), bs.Pseudoinverse(ridge=0.1)).fit(x > 0, y > 0)
    return told(memory.recall(damaged(x, 3)[0], method="gradient"))


@call
def learned():
    x, y = bits(1, 12, 30), bits(2, 12, 10)
    memory = bs.BAM(learning=bs.Learned(12, "hinge", 5, 0.01, 1)).fit(x, y)
    return digest(memory.recall_many(x, max_steps=1).y)


@call
def text_and_objects():
    book = bs.BAM(bs.String(0.4, 20)).fit(["Bakery", "Library", "Baker"], ["one", "two", "three"])
    sets = bs.BAM(lambda a, b: len(a & b)).fit([{1, 2}, {3, 4}], [{5}, {6}])
    return [
        book.recall_many(["Libary", "baker", "Bkery"]).y,
        book.energy("Bake", "one"),
        bs.String()("kitten", "sitting"),
        sorted(sets.recall({3}).y),
    ]


def _mal(preset):
    from bamstudio.mal.presets import Elastic, Paper
    from bamstudio.mal.relevance import measure_relevance
    from bamstudio.patterns.letters import templates
    from bamstudio.patterns.thinning import fit_to_grid
    from bamstudio.patterns.variations import Variation, vary

    net = bs.MAL(preset, max_sweeps=150).fit(templates(32, "ABC"), "ABC")
    images = [vary(net.letters[n % 3], Variation(shift=2, turn=8), seed=n) for n in range(6)]
    run = net.settle(images[1])
    return {
        "constants": {"paper": Paper, "elastic": Elastic}[preset]().model_dump(),
        "run": [run.answer, digest(run.state), run.distances_before, run.distances_after],
        "forces": np.asarray(run.frame(2, "sweep").forces[0]),
        "batch": [net.predict(images), digest(net.transform(images))],
        "claim": net.verify(images[0], "A").run.answer,
        "thinned": digest(fit_to_grid(np.kron(images[2], np.ones((2, 2))) * 2 - 1, 32)),
        "relevance": callable(measure_relevance),
    }


CALLS["mal, paper"], CALLS["mal, elastic"] = partial(_mal, "paper"), partial(_mal, "elastic")


@call
def capacity_study():
    study = bs.CapacityStudy(
        along="grid", load_step=0.9, noise_step=0.25, data_sets=2, probes=2, units_y=16, seed=3
    )
    result = study.run()
    case = result.case(series=1, load=1, noise=1)
    own = bs.CapacityStudy(patterns="given", kernels=[bs.Linear()], data_sets=1, probes=1)
    return {
        "accuracy": result.accuracy,
        "ceiling": result.ceiling,
        "series": [[line.label, line.kernel.kind, line.method] for line in result.series],
        "case": [case.title, case.correct, digest(case.cue), told(case.replay())],
        "given": own.run(given=(bits(1, 9, 20), bits(2, 9, 8))).accuracy,
    }


@call
def other_studies():
    recognition = bs.RecognitionStudy(letter_counts=[2, 5], variations=["strong"], trials=10)
    return [
        bs.AssociationStudy(draws=3, noise=0.4, seed=1).run().accuracy,
        bs.GenerationStudy(per_class=10).run().accuracy,
        bs.ClassificationStudy(codings=["binarised"]).run().accuracy,
        recognition.run().accuracy,
    ]


def _files():
    texts = {
        "x.csv": "name,a,b,c,d,e,f\nfirst,1,0,1,0,1,0\nsecond,1,1,1,0,0,0\n",
        "y.csv": "1;1;0;0\n1;0;1;0\n",
        "cues.csv": "1,0,1,0,?,0\n0,1,1,0,0,0\n",
        "drawn.txt": "F\n###\n#..\n##.\n#..\n\nL\n#..\n#..\n#..\n###\n",
        "grid.txt": "1 0 1\n0 1 0\n1 1 1\n\n0 0 1\n1 1 0\n0 0 0\n",
        "tall.txt": "1 0 1 0 1\n0 1 0 1 1\n" * 5,
        "grey.pgm": "P2 3 2 255 0 128 255 255 255 64",
    }
    for name, text in texts.items():
        Path(name).write_text(text)
    np.save("array.npy", bits(1, 3, 4, 5))
    return [*texts, "array.npy"]


@call
def reading():
    names = [name for name in _files() if name not in {"cues.csv", "grid.txt"}]
    found = [bs.read_patterns(name) for name in names]
    found.append(bs.read_patterns("x.csv", rows=2, columns=3))
    found.append(bs.read_patterns("grey.pgm", binarise=True, threshold=0.2, ink="light"))
    found.append(bs.read_patterns("grid.txt", layout="grid"))
    return [[each.values.round(4), each.names, each.labels] for each in found]


def command(line):
    """What a command prints. It must succeed."""
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed):
        try:
            main(line.split())
        except SystemExit as ending:
            assert not ending.code, ending.code
    return printed.getvalue()


def _recall_command(flags):
    _files()
    records = json.loads(command(f"recall x.csv y.csv cues.csv --json {flags}"))
    kept = ("cue", "ending", "pair", "outcome", "half_steps", "energy", "log_energy", "x", "y")
    return [{key: record.get(key) for key in kept} for record in records]


for _flags in (
    "",
    "--kernel rbf:0.1 --kernel-y polynomial:degree=3 --method steepest --seed 2",
    "--kernel linear --learning pseudoinverse:ridge=0.1 --method gradient --one-shot",
    "--wiring one_layer --kernel polynomial:3,0",
    "--wiring itself --kernel Exponential:1.5 --method Hill-Climb",
):
    CALLS[f"bamstudio recall {_flags}"] = partial(_recall_command, _flags)


@call
def sweep_command():
    flags = "--along noise --noise-step 0.25 --load 0.5 --kernels rbf --methods gradient,steepest"
    printed = command(f"sweep {flags} --data-sets 2 --probes 2 --no-kosko --out sweep.csv")
    assert Path("sweep.csv").stat().st_size
    return [line.split() for line in printed.splitlines() if line.lstrip().startswith("0.")]


RELEASED_NAMES = """
BAM MAL RBF AssociationStudy CapacityStudy ClassificationStudy Classifier Exponential
GenerationStudy Hebbian Hopfield InputError Learned Linear PatternWarning Polynomial Project
Pseudoinverse RecognitionStudy String export figure read_patterns
""".split()  # noqa: SIM905


def plain(value):
    """`value` as JSON would give it back."""
    return json.loads(json.dumps(value, default=lambda array: array.tolist()))


def result_of(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bs.PatternWarning)
        return plain(CALLS[name]())


def script_result(source):
    """What a copied script leaves behind."""
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore", bs.PatternWarning)
        exec(source, names := {})
    if "trace" in names:
        trace = names["trace"]
        return plain([digest(trace.x > 0), trace.y is None or digest(trace.y > 0), trace.outcome])
    if "run" in names:
        return plain([names["run"].answer, digest(names["run"].state)])
    return plain(names["result"].accuracy)


def project_result(path):
    """The energy at each frame of a project's recall, as its CSV export gives it."""
    command(f"export {path} --figure energy --out energy.csv")
    header, *rows = (line.split(",") for line in Path("energy.csv").read_text("utf-8").splitlines())
    return [float(row[header.index("ln |energy|")] or "nan") for row in rows]

import numpy as np

import bamstudio as bs
from bamstudio.project.document import examples


def example(name):
    return bs.Project.load(next(path for path in examples() if path.stem.endswith(name)))


def with_model(project, **changes):
    return project.replace(model=project.model.replace(**changes))


def with_export(project, **changes):
    return project.replace(export=project.export.replace(**changes))


def random_bits(seed, *shape):
    return np.random.default_rng(seed).choice([-1.0, 1.0], shape)

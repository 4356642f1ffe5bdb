import numpy as np

import bamstudio as bs
from bamstudio.project.document import examples


def example(name):
    return bs.Project.load(next(path for path in examples() if path.stem.endswith(name)))


def changed(model, **changes):
    """The model with some of its own settings changed, or those of its network."""
    own = {name: changes.pop(name) for name in list(changes) if name in type(model).model_fields}
    model = model.replace(**own)
    return model.replace(network=model.network.replace(**changes)) if changes else model


def with_model(project, **changes):
    return project.replace(model=changed(project.model, **changes))


def with_export(project, **changes):
    return project.replace(export=project.export.replace(**changes))


def random_bits(seed, *shape):
    return np.random.default_rng(seed).choice([-1.0, 1.0], shape)

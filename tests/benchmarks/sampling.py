"""A sampling profiler. cProfile slows imports unevenly, and loses its place in Qt's signals."""

import signal
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from time import thread_time
from traceback import walk_stack


@contextmanager
def profile(lines=40):
    """Print the functions that take most of the main thread's processor time, with callees."""
    spent = Counter()
    start = last = thread_time()

    def sample(number, frame):
        nonlocal last
        seconds = thread_time() - last
        for code in {caller.f_code for caller, _ in walk_stack(frame)}:
            spent[code.co_filename, code.co_qualname] += seconds
        last += seconds

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, 0.004, 0.004)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)
    named = [(*where, it) for where, it in spent.most_common() if not where[0].startswith("<")]
    for file, function, seconds in named[:lines]:
        name = "/".join(Path(file).parts[-2:])
        print(f"{seconds / (last - start):4.0%} {name} {function}", flush=True)

import time


def best_time(function, repeats=5, clock=time.perf_counter):
    """The shortest of several runs in seconds, after one that warms the caches."""
    function()
    times = []
    for _ in range(repeats):
        start = clock()
        function()
        times.append(clock() - start)
    return min(times)

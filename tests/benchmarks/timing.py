import time


def best_time(function, repeats=5):
    """The shortest of several runs in seconds, after one that warms the caches."""
    function()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)

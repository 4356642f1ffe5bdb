"""The compiled loop that thins strokes."""

from bamstudio.core.arrays import Array, compiled


@compiled
def peel(ink: Array, old: Array) -> None:
    """Thin `ink` in place, removing edge cells that connect nothing. `old` is scratch space."""
    idle, side = 0, 1
    while idle < 2:
        idle, side = idle + 1, -side
        for y in range(ink.shape[0]):
            for x in range(ink.shape[1]):
                old[y, x] = ink[y, x]
        for y in range(1, ink.shape[0] - 1):
            for x in range(1, ink.shape[1] - 1):
                if not old[y, x]:
                    continue
                up, down, left, right = y + side, y - side, x + side, x - side
                n, ne, e, se = old[up, x], old[up, right], old[y, right], old[down, right]
                s, sw, w, nw = old[down, x], old[down, left], old[y, left], old[up, left]
                # Without the compiler these are NumPy's bools, whose sum would be their “or”.
                pieces = int(n < ne | e) + int(e < se | s) + int(s < sw | w) + int(w < nw | n)
                arcs = min(
                    (nw | n) + (ne | e) + (se | s) + (sw | w),
                    (n | ne) + (e | se) + (s | sw) + (w | nw),
                )
                if pieces == 1 and 2 <= arcs <= 3 and not (e and (n or ne or not se)):
                    ink[y, x], idle = 0, 0

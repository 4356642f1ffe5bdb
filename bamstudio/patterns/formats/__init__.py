"""The readers. Every format goes through the same steps, and skips those that it does not need.

1. Cells: `cells`, `vectors` and `drawn` turn lines into rows. Containers give lines or arrays.
2. Blocks: `blocks` parts the rows into pictures.
3. Names and labels: `blocks` takes them from captions, `header` and `columns` from a table, and
   `arrays` from the arrays beside the patterns.
4. Shape: `sizing` groups, folds, turns, crops and resamples, within the limits.
5. Coding: `levels` scales the numbers to [−1, 1].
"""

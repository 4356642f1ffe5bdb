def expected_answer(case):
    """Return the stored pattern that a case's cue should recall, or None if there is none."""
    answers = case.y if case.side == "x" else case.x
    return None if case.pair is None else answers[case.pair]

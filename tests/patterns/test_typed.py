import json

from bamstudio.patterns.reading import read_patterns
from tests.patterns.files import drawing


def test_files_as_courses_and_data_sets_keep_them(shared):
    folder = shared / "cases/typed"
    cases = json.loads((folder / "expected.json").read_text("utf-8"))
    assert len(cases) >= 17
    for name, case in cases.items():
        found = read_patterns(folder / name, **case.get("options", {}))
        assert ["/".join(drawing(grid)) for grid in found.values] == case["patterns"], name
        for kind in ("names", "labels"):
            assert kind not in case or list(getattr(found, kind)) == case[kind], name

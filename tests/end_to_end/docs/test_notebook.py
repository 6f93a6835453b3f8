"""The example notebook runs in a real kernel, and what it says of its results is true."""

import json
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[3] / "docs/examples/research.ipynb"
REPORT = """\
import json
print(json.dumps([each.to_dict() for each in (played, tuned, versus_expert, gain)]))
"""


def test_it_is_stored_without_outputs():
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


@pytest.mark.slow
def test_it_tunes_a_class_of_its_own_and_compares_it_with_expert(tmp_path, monkeypatch):
    for name in ("XDG_CACHE_HOME", "IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(REPORT))
    NotebookClient(notebook, startup_timeout=200).execute(cwd=tmp_path)

    *shown, report = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    played, tuned, versus_expert, gain = json.loads(report.text)
    assert [row["bot"] for row in played["standings"]] == ["simple", "Mine"]
    assert (tuned["verdict"], gain["verdict"]) == ("better", "better")
    assert tuned["best"]["least_gain"] < 12
    assert versus_expert["verdict"] == "worse"
    assert gain["players"][0]["parameters"] == tuned["best"]
    assert not any(tuned["forfeits"].values())

    data = [output.get("data", {}) for output in shown]
    assert sum("image/png" in each for each in data) == 3
    assert sum("<table" in each.get("text/html", "") for each in data) == 3
    assert "Playing on one core" not in json.dumps(shown)

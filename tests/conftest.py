import pytest


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    """No test writes to the user's own journal, or finds another test's."""
    monkeypatch.setenv("TREEWIDGET_STATE_DIR", str(tmp_path / "state"))
    return tmp_path / "state"

from pathlib import Path

import pytest

from stepcheck.engine.workers import Pool


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files, by name, into a fresh working folder."""
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text.encode())

    return write


@pytest.fixture
def calls(monkeypatch):
    """What has been handed to workers."""
    started, start = [], Pool.start
    monkeypatch.setattr(Pool, "start", lambda pool, key, call: (started.append(call), start(pool, key, call)))
    return started

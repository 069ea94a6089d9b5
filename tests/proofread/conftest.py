import pytest

from stepcheck.proofread import check_documents


@pytest.fixture
def proofread(tmp_path):
    """Saves a text, and any other files beside it, and checks it."""

    def check(text, name="notes.tex", **others):
        for file, content in {name: text, **{f"{key}.tex": value for key, value in others.items()}}.items():
            (tmp_path / file).parent.mkdir(exist_ok=True)
            (tmp_path / file).write_bytes(content if isinstance(content, bytes) else content.encode())
        return check_documents([tmp_path / name], timeout=60, jobs=1)

    return check

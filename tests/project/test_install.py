import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    from hatchling.builders.wheel import WheelBuilder

    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(site := tmp_path / "site")
    program = (
        "import stepcheck; from stepcheck.derivation.find import PAPERS\n"
        "print(stepcheck.__file__, *(stepcheck.load(name).steps[0].file for name in PAPERS), sep='\\n')\n"
        "report = stepcheck.load('neirotti-franco').check('B.2'); assert report\n"
        "report.write_html('report.html')"
    )
    environment = os.environ | {"PYTHONPATH": str(site)}
    files = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=environment, text=True)
    assert [Path(file).is_relative_to(site) for file in files.splitlines()] == [True] * 3
    assert "<math" in (tmp_path / "report.html").read_text("utf-8")

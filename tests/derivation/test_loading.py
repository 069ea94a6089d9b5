import sys
from pathlib import Path

import pytest

import stepcheck
from stepcheck.derivation.find import Finder
from stepcheck.derivation.load import Loader

START = "from stepcheck import Derivation\npaper = Derivation('T')\nx = paper.symbols('x')\n"
STEP = "paper.claim('1', x * (x + 1), x**2)\n"
FACTORY = (
    "import stepcheck\ndef make():\n    p = stepcheck.Derivation('T')\n    p.claim('1', 1, 2)\n    return p\n"
)


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def files(**texts):
        for name, text in texts.items():
            file = Path(name.replace("_in_", "/").replace("init", "__init__") + ".py")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode())

    return files


def labels(path, loader=None):
    contents = (loader or Loader()).load(Path(path))
    assert contents.errors == []
    return [step.label for step in contents.steps]


@pytest.mark.parametrize(
    "source",
    [
        "import sympy, stepcheck\np = stepcheck.Derivation('T')\np.claim('1', 1, 2)",
        "import stepcheck as sc\nsc.Derivation('T').claim('1', 1, 2)",
        "from stepcheck import Derivation as D\npapers = [D('T')]\npapers[0].claim('1', 1, 2)",
        "from stepcheck import *\nD = Derivation\np = D('T')\np.claim('1', 1, 2)\ndel p",
        "try:\n    from stepcheck import Derivation\nexcept ImportError:\n    raise\n"
        "p: object = Derivation('T')\np.claim('1', 1, 2)",
        (START + STEP).replace("\n", "\r"),
        "\ufeff" + (START + STEP).replace("\n", "\r\n"),
        FACTORY + "paper = make()",
        FACTORY + "if __name__ == '__main__':\n    make()",
        "from factory import make\nmake()",
        "import factory\npaper = factory.make()",
        "from shared import paper\npaper.claim('1', 1, 2)",
        "import stepcheck\nclass Mine(stepcheck.Derivation): pass\nMine('T').claim('1', 1, 2)",
        START + STEP + "if __name__ == '__main__':\n    print(paper.check())\n    1 / 0",
    ],
)
def test_a_derivation_is_found_however_it_is_imported_or_bound(write, source):
    write(notes=source, factory=FACTORY, shared=START)
    assert Finder().makes_derivation(Path("notes.py"))
    assert labels("notes.py") == ["1"]


@pytest.mark.parametrize(
    "source",
    [
        f"TEMPLATE = '''\n{START}'''",
        FACTORY,
        "from grammar import Derivation\ntree = Derivation('S')  # not stepcheck's",
        "import stepcheck\nprint(stepcheck.check(1, 1))",
        "insurance.claim(100)",
        "print 'Python 2, and no stepcheck'",
    ],
)
def test_other_python_is_not_run_even_if_it_is_named(write, source):
    write(other=f"open('ran', 'w')\n{source}", notes=START)
    assert not Finder().makes_derivation(Path("other.py"))
    assert "holds no derivation" in Loader().load(Path("other.py")).errors[0]
    assert not Path("ran").exists()


def test_a_name_that_is_bound_again_loses_no_steps(write):
    write(notes=START + STEP + START + STEP.replace("'1'", "'2'"))
    assert labels("notes.py") == ["1", "2"]


def test_steps_of_a_module_that_two_files_import_count_once(write):
    write(shared=START + STEP, more="from shared import paper\npaper.claim('2', 1, 1)")
    loader = Loader()
    assert [labels("more.py", loader), labels("shared.py", loader)] == [["1", "2"], []]


def test_each_folder_has_its_own_helper_as_it_is_now(write):
    notes = START + "from common import N\npaper.claim('1', x, N)"
    write(a_in_notes=notes, a_in_common="N = 2", b_in_notes=notes, b_in_common="N = 3")
    path = list(sys.path)

    def number(file):
        return stepcheck.load(file).steps[0].claim.rhs

    assert [number("a/notes.py"), number("b/notes.py")] == [2, 3]
    write(a_in_common="N = 4")
    assert number("a/notes.py") == 4
    assert Path("a/common.py").resolve() in Loader().load(Path("a/notes.py")).files
    assert "common" not in sys.modules
    assert sys.path == path


def test_a_package_runs_the_modules_that_reach_it_at_any_depth(write):
    write(
        p_in_init=START,
        p_in_cleanup="open('ran', 'w')",
        p_in_one="from . import paper\npaper.claim('1', 1, 1)",
        p_in_sub_in_two="from ..one import paper\npaper.claim('2', 1, 1)",
        p_in_three="from p import paper\npaper.claim('3', 1, 1)",
    )
    assert labels("p") == ["1", "2", "3"]
    assert labels("p/sub") == labels("p/sub/two.py") == ["2"]
    assert not Path("ran").exists()


def test_a_fault_costs_only_the_steps_after_it(write):
    write(notes=START + STEP + "import not_installed\n" + STEP)
    contents = Loader().load(Path("notes.py"))
    assert len(contents.steps) == 1
    assert "notes.py:5: ModuleNotFoundError" in contents.errors[0]


@pytest.mark.parametrize(
    ("ending", "steps"),
    [
        ("assert paper.check()\n" + STEP, 2),
        ("report = paper.check(jobs=1)\nassert report", 1),
        ("raise SystemExit(paper.check(jobs=1).exit_status)", 1),
    ],
)
def test_a_file_that_checks_itself_still_shows_the_wrong_step(write, command, ending, steps):
    write(notes=START + STEP + ending)
    done = command("check", "notes.py", "-j", "1")
    assert done.exit_code == 1
    assert done.stdout.count("(1) does not hold") == steps


def test_a_clean_exit_is_an_error_only_if_steps_follow_it(write):
    ending = "assert paper.check()\nraise SystemExit(0)\n"
    write(whole=START + STEP + ending, cut=START + STEP + ending + STEP)
    assert labels("whole.py") == ["1"]
    assert "cut.py:6: SystemExit" in Loader().load(Path("cut.py")).errors[0]


@pytest.fixture
def shell():
    from IPython.core.interactiveshell import InteractiveShell

    main = sys.modules["__main__"]
    shell = InteractiveShell.instance()
    shell.run_cell(START).raise_error()
    yield shell
    InteractiveShell.clear_instance()
    sys.modules["__main__"] = main


def test_a_corrected_cell_replaces_its_steps_in_place(shell):
    chain = "with paper.chain('1', (x + 1)**2) as line:\n  line.equals({})\n  line.equals(7, label='2')"
    for cell in (chain.format(5), "paper.claim('3', x, 8)\npaper.claim('3', x, 9)", chain.format(6)):
        shell.run_cell(cell).raise_error()
    assert [step.claim.rhs for step in shell.user_ns["paper"].steps] == [6, 7, 8, 9]


def test_cells_with_ids_keep_their_steps_apart_whatever_the_labels(shell):
    class Kernel:
        def get_parent(self):
            return {"metadata": {"cellId": name}}

    shell.kernel = Kernel()
    for name, label, value in (("a", 1, 5), ("b", 1, 6), ("a", 2, 7)):  # noqa: B007
        shell.run_cell(f"paper.claim({label}, x, {value})").raise_error()
    assert [step.claim.rhs for step in shell.user_ns["paper"].steps] == [7, 6]


def test_a_function_that_imports_its_helper_late_gets_its_own(write):
    notes = START + (
        "import stepcheck\n@stepcheck.computed\ndef f(n):\n    import common\n    return common.N * n\n"
        "paper.claim('1', f(1), 2)"
    )
    write(a_in_notes=notes, a_in_common="N = 2", b_in_notes=notes, b_in_common="N = 3")
    papers = [stepcheck.load(f"{folder}/notes.py") for folder in "ab"]
    assert [paper.check(jobs=1).exit_status for paper in papers] == [0, 1]

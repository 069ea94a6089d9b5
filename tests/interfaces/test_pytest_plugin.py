from xml.etree import ElementTree

import pytest


@pytest.fixture
def project(notes, pytester):
    pytester.path.joinpath("notes.py").write_bytes(notes.read_bytes())
    pytester.chdir()
    return pytester


def test_each_step_is_a_test_and_a_failure_shows_its_line(project):
    done = project.runpytest_subprocess("-n", "2", "--junitxml=out.xml")
    done.assert_outcomes(passed=3, failed=1, skipped=2)
    done.stdout.fnmatch_lines(["*notes.py:12: error: (5) does not hold*", "*at: *x = 1*"])
    names = {case.get("name") for case in ElementTree.parse(project.path / "out.xml").iter("testcase")}
    assert names == {"1-definition", "2-assumption", "3-misprint", "3-correction", "4", "5"}


def test_selection_by_keyword_and_by_name(project):
    project.runpytest_subprocess("notes.py", "-k", "misprint").assert_outcomes(passed=1, deselected=5)
    project.runpytest_subprocess("notes.py::5", "-x").assert_outcomes(failed=1)


def test_undecided_is_not_a_pass(pytester):
    pytester.makepyfile(
        slow="""
        import time
        from stepcheck import Derivation, computed
        paper = Derivation("Slow")
        paper.claim("1", computed(lambda n: time.sleep(n))(99), 1)
        """
    )
    done = pytester.runpytest_subprocess("--step-timeout", "0.5")
    done.assert_outcomes(failed=1)
    done.stdout.fnmatch_lines(["*undecided: out of time*"])


def test_an_unrelated_run_loads_no_mathematics(pytester):
    pytester.makepyfile(
        script="raise SystemExit('imported')",
        test_other="import sys\ndef test(): assert not {'sympy', 'flint', 'numba'} & set(sys.modules)",
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_a_broken_derivation_fails_alone_and_other_python_is_left_be(pytester):
    pytester.makepyfile(
        draft="from stepcheck import Derivation\nimport not_installed\npaper = Derivation('Draft')",
        template="TEXT = '''\nfrom stepcheck import Derivation\npaper = Derivation('T')\n'''\n1 / 0",
        test_other="def test(): assert 1 + 1 == 2",
    )
    pytester.path.joinpath(".gitignore").write_text("old_*.py\n")
    pytester.path.joinpath("old_draft.py").write_bytes(pytester.path.joinpath("draft.py").read_bytes())
    pytester.path.joinpath("dangling.py").symlink_to("nowhere")
    done = pytester.runpytest_subprocess()
    done.assert_outcomes(passed=1, failed=1)
    done.stdout.fnmatch_lines(["*draft.py:2: ModuleNotFoundError*"])


def test_a_package_is_run_once_and_finds_its_neighbours(pytester):
    start = "from helper import N\nfrom stepcheck import Derivation\npaper = Derivation('Long')"
    pytester.makepyfile(
        **{
            "papers/helper": "N = 2\nwith open('runs', 'a') as runs: runs.write('x')",
            "papers/long/__init__": start,
            "papers/long/one": "from . import N, paper\npaper.claim('1', N, 2)",
        }
    )
    pytester.runpytest_subprocess("--import-mode=importlib").assert_outcomes(passed=1)
    assert pytester.path.joinpath("runs").read_text() == "x"

"""No command costs the user a file. Those in released/ were written by version 0.1.0."""

import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from stepcheck.errors import InputError
from stepcheck.figures.saving import PLOT
from stepcheck.files import REPORT, check_output, is_kind, replacing

RELEASED = Path(__file__).parent / "released"
TABLE = "table", "J", "--b", "0.2", "0.3"
SWEEP = "solve", "committee", "--zeta", "1", "--p", "0.3", "0.4"
FIGURE = "figure", "neirotti-franco-2"
WRITERS = [
    *((TABLE, f"out.{suffix}") for suffix in ("csv", "json", "tex", "md")),
    *((SWEEP, f"out.{suffix}") for suffix in ("csv", "png", "pdf")),
    (FIGURE, "out.svg"),
]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs modes and /dev")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_refused(command, arguments, file, reason="will not replace"):
    before, done = file.read_bytes(), command(*arguments, "-o", file)
    assert (done.exit_code, file.read_bytes()) == (2, before)
    assert reason in done.stderr
    assert os.listdir() == [file.name]


@pytest.mark.parametrize(("arguments", "name"), WRITERS)
def test_someone_elses_file_is_left_alone(command, arguments, name):
    (file := Path(name)).write_text("A year's work\n")
    assert_refused(command, arguments, file)


@posix
@pytest.mark.parametrize(("arguments", "name"), WRITERS)
def test_an_older_output_is_replaced_with_its_mode_unless_it_is_read_only(command, arguments, name):
    (file := Path(name)).touch(0o600)
    for _ in range(2):
        assert command(*arguments, "-o", file).exit_code == 0
        assert file.stat().st_size and stat.S_IMODE(file.stat().st_mode) == 0o600
    file.chmod(0o400)
    assert_refused(command, arguments, file, "read-only")


@pytest.mark.parametrize("format", ["csv", "json", "latex", "markdown"])
@pytest.mark.parametrize(
    "table", ["a --M 2", "discrepancy --p 0.1 --zeta 1,1", "tree --p 0.1 --L 1", "hebb --alpha 1 --t 1"]
)
def test_a_table_is_known_with_any_line_ends_but_not_inside_other_text(command, table, format):
    text, file = command("table", *table.split(), "--format", format).stdout, Path("t.csv")
    for mixed in (f"My results\n{text}", f"{text}\nAs the table shows, it holds.\n"):
        file.write_text(mixed)
        assert_refused(command, TABLE, file)
    file.write_text(text, "utf-8-sig", newline="\r\n")
    assert command(*TABLE, "-o", file).exit_code == 0


@pytest.mark.parametrize(("first", "second"), [(TABLE, SWEEP), (SWEEP, TABLE)])
def test_tables_and_sweeps_are_different_kinds(command, first, second):
    command(*first, "-o", file := Path("out.csv"))
    assert_refused(command, second, file)


@pytest.mark.parametrize(
    "grid",
    [
        "solve learning --rule hebb --alpha inf --t 1",
        "simulate learning --rule hebb --N 20 --alpha inf --t 1",
        "simulate learning --rule hebb --N 20 --alpha inf --t 1 --theory",
        "solve committee --K 3 --zeta 1 --p 0.4",
        "simulate committee --K 3 --zeta 1 --p 0.4 --pairs 100",
        "simulate committee --K 3 --zeta 1 --p 0.4 --pairs 100 --theory",
    ],
)
def test_the_csv_of_each_sweep_is_known_until_the_user_adds_a_column(command, grid):
    text, file = command(*grid.split()).stdout, Path("out.csv")
    file.write_text(text.replace("\n", ",mine\n"))
    assert_refused(command, SWEEP, file)
    file.write_text(text)
    assert command(*SWEEP, "-o", file).exit_code == 0


@pytest.mark.parametrize("suffix", ["png", "pdf", "svg"])
def test_the_users_own_matplotlib_plot_is_left_alone_even_at_our_size(command, suffix):
    figure = Figure(figsize=(7, 4.5))
    figure.subplots().plot([1, 2])
    figure.savefig(file := Path(f"mine.{suffix}"), dpi=150)
    assert_refused(command, SWEEP, file)


@pytest.mark.parametrize("suffix", ["csv", "png", "pdf", "svg"])
def test_what_the_first_release_wrote_is_ours(command, suffix):
    file = shutil.copyfile(RELEASED / f"sweep.{suffix}", f"sweep.{suffix}")
    assert command(*SWEEP, "-o", file).exit_code == 0


def test_a_table_needs_a_suffix_or_a_format(command):
    assert "cannot tell the format" in command(*TABLE, "-o", "new.py").stderr
    assert os.listdir() == []
    assert command(*TABLE, "-o", "new.txt", "--format", "csv").exit_code == 0


def test_a_page_is_known_by_its_title():
    (page := Path("index.html")).write_text("<!DOCTYPE html>\n<head>\n<title>stepcheck: notes.tex</title>")
    check_output(page, REPORT)
    page.write_text("<!DOCTYPE html>\n<head>\n<title>Home</title>\n<p>I use stepcheck: it helps.")
    with pytest.raises(InputError, match="will not replace"):
        check_output(page, REPORT)


def test_a_file_saved_during_the_work_is_left_alone():
    with pytest.raises(InputError, match="will not replace"), replacing("index.html", REPORT) as scratch:
        scratch.write_text("ours")
        Path("index.html").write_text("theirs")
    assert Path("index.html").read_text() == "theirs"


@posix
def test_a_link_is_written_through(command):
    Path("link.csv").symlink_to("real.csv")
    command(*TABLE, "-o", "link.csv")
    assert Path("link.csv").is_symlink() and Path("real.csv").read_text() == command(*TABLE).stdout


@posix
@pytest.mark.parametrize(("arguments", "mode"), [(TABLE, "ab"), (SWEEP, "wb")])
def test_standard_output_is_added_to(command, arguments, mode):
    with open("log", mode, buffering=0) as log:
        log.write(b"before\n")
        subprocess.run([sys.executable, "-m", "stepcheck", *arguments, "-o", "/dev/stdout"], stdout=log)
        log.write(b"after\n")
    assert Path("log").read_text() == f"before\n{command(*arguments).stdout}after\n"
    assert os.listdir() == ["log"]


def test_the_standard_figures_can_be_drawn_again():
    figures = sorted(Path(__file__).parents[2].glob("numerics/figures/*.png"))
    assert figures and [file.name for file in figures if not is_kind(file, PLOT)] == []

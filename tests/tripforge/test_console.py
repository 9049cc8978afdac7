import io
import sys

from tripforge.console import counted, progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_progress_counts_items_even_without_a_total(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    assert list(progress(map(str, "abc"), "Reading")) == ["a", "b", "c"]
    assert "3/?" in terminal.getvalue()


def test_one_of_a_thing_is_not_plural():
    assert [counted(count, "error") for count in (0, 1, 1200)] == ["0 errors", "1 error", "1,200 errors"]

"""Results as Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from benchmarks.model import Case, Cost, Goal, Result, Size, Way

_GOALS = ("Work", "Input", "Measured", "Target", "Aim", "Peak MB (limit)", "Verdict", "ChinaTravel 2026.08")
_COMMANDS = ("Work", "Input", "CPU s", "Wall s", "MB", "Python: CPU s", "Wall s", "MB", "Growth", "Note")
_PROBES = ("Work", "Input", "Measured", "MB", "Note")


def _number(value: float | None, unit: str = "") -> str:
    if value is None:
        return ""
    return f"{value:,.0f} {unit}".strip() if value >= 100 else f"{value:.3g} {unit}".strip()


def _table(title: str, heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [" | ".join(cell.replace("|", "\\|") for cell in row) for row in (heading, ["---"] * len(heading), *rows)]
    return f"### {title}\n\n" + "".join(f"| {line} |\n" for line in lines) if len(lines) > 2 else ""


def _work(case: Case, size: Size) -> tuple[str, str]:
    count = case.sizes[size]
    return f"`{case.name}`", f"{count:,} {case.items}" if count else "demo sandbox"


def _verdict(goal: Goal, figure: float, megabytes: float) -> str:
    over = {"time": goal.reach and figure > goal.reach, "memory": goal.megabytes and megabytes > goal.megabytes}
    if missed := [what for what, is_over in over.items() if is_over]:
        return f"**missed: {', '.join(missed)}**"
    return "aim met" if goal.aim and figure <= goal.aim else "met"


class Tables:
    def __init__(self, cases: Sequence[Case], results: Iterable[Result]) -> None:
        self.cases = cases
        self.results = {(result.case, result.size, result.way): result for result in results}

    def markdown(self, *, with_goals: bool) -> str:
        tables = (
            _table("Targets", _GOALS, self._goal_rows() if with_goals else ()),
            _table("Commands and their Python calls", _COMMANDS, self._command_rows()),
            _table("Inside a process", _PROBES, self._probe_rows()),
        )
        return "\n".join(filter(None, tables))

    def _cost(self, name: str, size: Size, way: Way = "command") -> Cost | None:
        result = self.results.get((name, size, way))
        return result.cost if result else None

    def _goal_rows(self) -> Iterator[Sequence[str]]:
        for case, goal in ((one, goal) for one in self.cases for goal in one.goals):
            if not (result := self.results.get((case.name, goal.size, case.ways[0]))):
                continue
            unit, divisor = case.unit or "s", 1.0
            if goal.each:
                unit, divisor = "s each", case.sizes[goal.size]
            if goal.times:
                base = self._cost(*goal.times)
                unit, divisor = f"× `{goal.times[0]}` ({goal.times[1]})", base.figure if base else 0
            measured, memory, verdict = "", "", "**failed**" if result.status == "failed" else "not measured"
            if result.cost and divisor:
                figure, megabytes = result.cost.figure / divisor, result.cost.megabytes
                measured, verdict = _number(figure, unit), _verdict(goal, figure, megabytes)
                memory = f"{megabytes:.0f}" + (f" ({goal.megabytes})" if goal.megabytes else "")
            limits = _number(goal.reach), _number(goal.aim)
            yield *_work(case, goal.size), measured, *limits, memory, verdict, goal.upstream

    def _growth(self, case: Case) -> str:
        """CPU time for each item of the large input, as a multiple of that of the usual one."""
        usual, large = self._cost(case.name, "usual"), self._cost(case.name, "large")
        if not (usual and large):
            return ""
        growth = (large.cpu / case.sizes["large"]) / (usual.cpu / case.sizes["usual"])
        return f"**{growth:.2f}**" if growth > 1.1 else f"{growth:.2f}"

    def _command_rows(self) -> Iterator[Sequence[str]]:
        for case, size in ((one, size) for one in self.cases if not one.unit for size in one.sizes):
            pair = self.results.get((case.name, size, "command")), self.results.get((case.name, size, "python"))
            if not any(pair):
                continue
            cells = []
            for result in pair:
                if result and (cost := result.cost):
                    cells += [_number(cost.cpu), _number(cost.wall), f"{cost.megabytes:.0f}"]
                else:
                    cells += [result.status if result else "", "", ""]
            notes = "; ".join(dict.fromkeys(result.note for result in pair if result and result.note))
            yield *_work(case, size), *cells, self._growth(case) if size == "large" else "", notes

    def _probe_rows(self) -> Iterator[Sequence[str]]:
        for case, size in ((one, size) for one in self.cases if one.unit for size in one.sizes):
            if result := self.results.get((case.name, size, "python")):
                cost = result.cost
                cells = (_number(cost.figure, case.unit), f"{cost.megabytes:.0f}") if cost else (result.status, "")
                yield *_work(case, size), *cells, result.note

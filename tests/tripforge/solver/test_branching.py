from tripforge.requirements.model import Total
from tripforge.solver.branching import OpenBranches


def test_a_branch_is_tested_once_and_only_when_it_is_reached():
    every, tested = [[Total("days", "==", days)] for days in range(5)], []

    def is_refuted(leaves):
        tested.append(leaves)
        return leaves in (every[0], every[3])

    branches = OpenBranches(every, is_refuted)
    assert next(iter(branches)) == every[1] and tested == every[:2]
    assert list(branches) == [every[1], every[2], every[4]]
    branches.rotate()
    assert list(branches) == [every[2], every[4], every[1]] and tested == every
    assert not OpenBranches(every, bool)

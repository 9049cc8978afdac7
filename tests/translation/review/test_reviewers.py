"""Several reviewers, tabs and sheets on one log, in any order, against a plain model of what must stand."""

import csv
import io
from random import Random

import pytest

from tests.support.older_queries import ADDED, CLEAN, CUT, LABEL
from translation.glossary import Term
from translation.repair.edits import edited
from translation.repair.inputs import Inputs
from translation.review.decisions import DecisionLog
from translation.review.desk import Desk
from translation.review.run import import_decisions
from translation.review.sheets import csv_bytes

UIDS = (CLEAN, LABEL, CUT, ADDED)
PAGODA = Term("beijing", "attraction", "远帆古塔")


class Office:
    """`stacks` is the model: for each record, the id and the text of every decision that stands."""

    def __init__(self, folder, log, random):
        self.open = lambda who: Desk(Inputs(folder), DecisionLog(log), who)
        self.desks, self.random, self.sheet = [self.open(who) for who in "ABC"], random, log.with_name("sheet.csv")
        self.given = {uid: self.desks[0].case(uid).query.text for uid in UIDS}
        self.stacks = {uid: [] for uid in UIDS}
        self.tabs, self.sheets, self.sent, self.done, self.edits = [], [], [], set(), 0

    def text(self, uid):
        return self.stacks[uid][-1][1] if self.stacks[uid] else self.given[uid]

    def state(self, uid):
        return self.stacks[uid][-1][0] if self.stacks[uid] else None

    def new_text(self, uid):
        self.edits += 1
        return f"{self.given[uid]} Thank you{'!' * self.edits}"

    def look(self, desk):
        desk.catch_up()
        uids = self.random.sample(UIDS, self.random.choice([1, 1, 3]))
        self.tabs.append([(desk.case(uid), self.state(uid)) for uid in uids])

    def decide(self, desk):
        """On one record or several, as a tab showed them some time ago."""
        action, action_id, decisions = self.random.choice(["edit", "keep"]), f"action-{len(self.sent)}", []
        for case, state in self.random.choice(self.tabs[-3:]):
            text = self.new_text(case.query.uid) if action == "edit" else case.query.text
            decisions.append((desk.decision(case, action, edited(case.query, text), id=action_id), state, text))
        self.sent.append(decisions)
        self.send(desk, decisions)

    def send_again(self, desk):
        if self.sent:
            self.send(desk, self.random.choice(self.sent))

    def send(self, desk, decisions):
        receipt = desk.record(decision for decision, _, _ in decisions)
        for decision, state, text in decisions:
            uid = decision.uid
            if decision.key in self.done:
                assert decision in receipt.repeated
            elif state == self.state(uid):
                assert decision in receipt.recorded
                self.stacks[uid].append((decision.id, text))
            elif decision in receipt.repeated:  # only a keep of what another has kept too
                assert (decision.action, text) == ("keep", self.text(uid))
            else:
                [conflict] = [conflict for conflict in receipt.conflicts if conflict.mine == decision]
                assert (conflict.now.text, conflict.wanted.text) == (self.text(uid), text)
                continue
            self.done.add(decision.key)

    def undo(self, desk):
        desk.catch_up()
        if not desk.history.actions:
            return
        action_id = self.random.choice(list(desk.history.actions)[-4:])
        buried = {uid for uid, stack in self.stacks.items() if action_id in dict(stack[:-1])}
        assert {conflict.mine.uid for conflict in desk.undo(action_id).conflicts} == buried
        for uid in UIDS:
            if self.state(uid) == action_id:
                self.stacks[uid].pop()

    def export(self, desk):
        desk.catch_up()
        uid = self.random.choice(UIDS)
        [row] = csv.DictReader(io.StringIO(csv_bytes(desk, [desk.case(uid)], "").decode("utf-8-sig")))
        self.sheets.append((row | {"decision": "edit", "new_text": self.new_text(uid)}, self.state(uid)))

    def apply_sheet(self, desk):
        if not self.sheets:
            return
        row, state = self.random.choice(self.sheets[-3:])
        self.sheet.parent.mkdir(parents=True, exist_ok=True)
        with self.sheet.open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows([row, row.values()])
        problems, uid = import_decisions(desk, self.sheet), row["uid"]
        is_new = row["new_text"] not in self.done
        assert ["in conflict" in problem for problem in problems] == [True] * (is_new and state != self.state(uid))
        if is_new and not problems:
            self.done.add(row["new_text"])
            self.stacks[uid].append((desk.case(uid).decision.id, row["new_text"]))

    def require_agreement(self, desk):
        desk.catch_up()
        for uid in UIDS:
            assert [made.id for made in desk.case(uid).history] == list(dict(self.stacks[uid]))
            assert desk.case(uid).query.text == self.text(uid)


@pytest.mark.parametrize("seed", range(8))
def test_no_decision_is_lost_made_twice_or_made_unseen(seed, folder, log):
    office = Office(folder, log, random := Random(seed))
    steps = [office.look, office.decide, office.send_again, office.undo, office.export, office.apply_sheet]
    office.look(office.desks[0])
    for step in random.choices(steps, [3, 3, 1, 2, 1, 2], k=70):
        step(random.choice(office.desks))
        office.require_agreement(random.choice(office.desks))
    office.require_agreement(office.open("newcomer"))


@pytest.mark.parametrize("seed", range(3))
def test_queries_and_glossary_never_disagree_on_a_name(seed, open_desk, log):
    random, desks = Random(seed), [open_desk(sandbox="demo") for _ in range(2)]
    for number in range(14):
        desk = random.choice(desks)  # which may be behind
        case = desk.case(random.choice([CLEAN, CUT, ADDED]))
        match random.choice(["rename", "edit", "undo"] if desk.history.actions else ["rename"]):
            case "rename":
                desk.record([desk.renaming(PAGODA, f"Tower {number} East")])
            case "edit":
                desk.record([desk.decision(case, "edit", edited(case.query, case.query.text + " Thanks."))])
            case "undo":
                desk.undo(random.choice(list(desk.history.actions)))
        name = desk.names.entry(PAGODA).en
        for query in (desk.case(uid).query for uid in (CLEAN, CUT, ADDED)):
            assert f"visit {name}" in query.text and f'"{name}"' in query.programs[0]
        assert name == "Far Sail Pagoda" or name in log.with_name("glossary.csv").read_text()

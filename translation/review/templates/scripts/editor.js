// Editing a record's text and programs. The draft belongs to the version that it was begun on, `editing`.

let editing = null;

// A text box turns CRLF into LF, so one that was not touched gives back what it was given.
const typed = box => box.value === box.given.replace(/\r\n?/g, "\n") ? box.given : box.value;

function currentDraft() {
  const programs = [...byId("draft-programs").querySelectorAll("textarea")].map(typed);
  return {text: typed(byId("draft-text")), programs, trip: editing.trip};
}

function hasDraft() {
  const draft = JSON.stringify(currentDraft());
  return ![editing.shown.draft, editing.shown.proposal?.draft].some(start => JSON.stringify(start) === draft);
}

async function checkDraft() {
  const {findings, diffs} = await call("check", {uid: editing.shown.uid, draft: currentDraft()});
  fill("draft-findings", findingLines(findings));
  fill("draft-changes", diffs.length > 0 && [heading("Save makes these changes", "保存将作以下修改"), diffLines(diffs)]);
}

function startFrom({text, programs, trip}) {
  const box = (name, value, properties) =>
    el("label", {className: "small"}, el("span", {className: "muted"}, name), el("textarea", {value, given: value, ...properties}));
  const names = editing.shown.programs.map(({name}) => name);
  editing.trip = trip;
  fill("draft-text-box", box(editing.shown.text_name, text, {id: "draft-text"}));
  fill("draft-programs", programs.map((program, index) => box(names[index] ?? "+", program, {spellcheck: false})));
  byId("draft-text").focus();
  return checkDraft();
}

function edit(draft = state.shown?.draft) {
  if (!state.shown) return;
  editing = {shown: state.shown};
  fill("editor-source", state.shown.source?.text);
  byId("from-proposal").disabled = !state.shown.proposal;
  showDialog("editor");
  return startFrom(draft);
}

// The other reviewer's version, with only those fields of the draft that were changed here.
function onTheirVersion() {
  const mine = currentDraft(), begun = editing.shown.draft, theirs = state.shown.draft;
  const choose = (own, before, other) => JSON.stringify(own) === JSON.stringify(before) ? other : own;
  const isAligned = [mine, theirs].every(({programs}) => programs.length === begun.programs.length);
  const programs = isAligned
    ? mine.programs.map((program, index) => choose(program, begun.programs[index], theirs.programs[index]))
    : choose(mine.programs, begun.programs, theirs.programs);
  return {text: choose(mine.text, begun.text, theirs.text), programs, trip: choose(mine.trip, begun.trip, theirs.trip)};
}

async function saveDraft() {
  if (!byId("editor").open) return;
  const receipt = await sendDecision(editing.shown, "edit", editing.shown.keeps, currentDraft());
  if (!receipt.in_conflict) byId("editor").close();
  await conclude(receipt, {onEditAgain: () => edit(onTheirVersion())});
}

function restart(draftOf) {
  const start = () => startFrom(draftOf(editing.shown));
  if (hasDraft()) askToDiscard(start);
  else act(start);
}

guardDraft("editor", hasDraft);
byId("editor").oninput = latest(checkDraft);
byId("from-record").onclick = () => restart(shown => shown.draft);
byId("from-proposal").onclick = () => restart(shown => shown.proposal.draft);
byId("save").onclick = () => act(saveDraft);

// Sending decisions. Each says which version of the record was on the page, and has an id, so it is done only once.

// A note goes with the next decision on its record, or by itself when the record is left.
async function withNote(send) {
  const receipt = await send(byId("note").value.trim());
  if (!receipt.in_conflict) byId("note").value = "";
  return receipt;
}

async function saveNote() {
  if (!state.shown || !byId("note").value.trim()) return;
  const {uid, version, id} = state.shown;
  await withNote(note => call("decide", {id: `${id}-note`, uid, seen: version, action: "note", note}));
}

function sendDecision({uid, version, id}, action, codes, draft) {
  return withNote(note => call("decide", {id: `${id}-${action}`, uid, seen: version, action, codes, draft, note}));
}

// Shows what became of an action. The record `stays` open if it is still being worked on, has a new error, or is in
// conflict.
async function conclude(receipt, {stays = false, uid, onEditAgain} = {}) {
  await load({stays: stays || receipt.brings_error || receipt.in_conflict > 0, uid});
  const isExhausted = state.list.kind && !state.list.total && !state.shown && address.get("code");
  if (isExhausted) setFilter({code: ""}, {replace: true});
  if (receipt.in_conflict) return showConflicts(receipt, onEditAgain);
  if (!receipt.recorded.length) {
    return toast(receipt.repeated ? say("That was done already.", "这一步已经做过了。") : say("Nothing was changed.", "没有任何改动。"));
  }
  toast(receipt.done ?? say("Saved: ", "已保存：") + actionWords(state.list.last_action));
}

async function accept() {
  const {proposal} = state.shown ?? {};
  if (proposal) await conclude(await sendDecision(state.shown, "accept", proposal.codes, proposal.draft));
}

async function keep() {
  if (state.shown) await conclude(await sendDecision(state.shown, "keep", state.shown.keeps));
}

// A whole kind

async function askAboutKind(action) {
  if (byId("whole-kind").hidden) {
    return toast(say("Choose one kind of finding among the open records first.", "请先在待处理的记录中选择一类问题。"), true);
  }
  const code = state.list.kind, id = newActionId();
  const {seen, changes_meaning, examples: shown} = await call("kind-preview", {filter: currentFilter(), action});
  const among = records(seen.length), isAccepting = action === "accept";
  const question = isAccepting
    ? say(`Accept each proposal that mends ${code}, in ${among}?`, `在 ${among}中，接受所有能修复 ${code} 的建议吗？`)
    : say(`Keep ${code} in ${among}?`, `在 ${among}中保留 ${code} 吗？`);
  const isConfirming = !isAccepting && CONFIRMING.includes(code);
  ask([
    el("h2", {}, question),
    line("", say("Their other findings stay open. ", "这些记录的其他问题仍待处理。"),
      isAccepting && say("So does a record whose proposal would rewrite one of those too.", "如果建议会连带改动其他问题，该记录也留待单独处理。")),
    isAccepting && changes_meaning > 0 && line("warning", say(`This changes what the query asks for, in ${records(changes_meaning)}.`,
      `这会改变 ${records(changes_meaning)}的要求。`)),
    isConfirming && line("warning", say("Each will count as confirmed by you.", "每一条都将记为由你确认。")),
    examples(shown),
  ], say("Yes", "确定"), () => decideInBatches({id, code, action}, seen));
}

// Each batch is on the disk before the next is sent. They share an id, so they are one action.
async function decideInBatches(decision, seen) {
  const size = decision.action === "keep" ? 1000 : 25;
  const whole = {recorded: [], repeated: 0, in_conflict: 0, conflicts: []};
  for (let start = 0; start < seen.length; start += size) {
    fill("question", line("", `${figure(start)} / ${records(seen.length)} …`));
    const part = await call("decide-kind", {...decision, seen: seen.slice(start, start + size)});
    whole.recorded.push(...part.recorded);
    whole.conflicts.push(...part.conflicts);
    whole.repeated += part.repeated;
    whole.in_conflict += part.in_conflict;
  }
  byId("confirm").close();
  await conclude(whole);
}

// Conflicts

function conflictParts({subject, cause, mine, theirs, now, wanted}) {
  if (cause === "name_taken") {
    return line("card", say(`${subject} cannot be called “${wanted}”, which is the name of the ${now}.`,
      `${subject}不能叫“${wanted}”，这个名称已属于 ${now}。`));
  }
  const content = value => {
    if (typeof value === "string") return line("", el("ins", {}, value));
    return value?.length ? diffLines(value) : value && line("muted", say("The record as it was given.", "与原记录相同。"));
  };
  const decided = made => line("small", actionWords(made), authorWords(made));
  return [el("h3", {}, subject), el("div", {className: "sides"},
    card("", heading("What stands now", "现在的状态"), theirs.map(decided), content(now)),
    card("", heading("Yours, which was not saved", "你的操作（未保存）"), decided(mine), content(wanted)))];
}

function showConflicts({conflicts, in_conflict, recorded}, onEditAgain) {
  const isAllTaken = conflicts.every(({cause}) => cause === "name_taken");
  fill("conflict-title", isAllTaken ? say("That name is taken", "名称已被占用") : say("Changed elsewhere", "已在别处改动"));
  fill("conflict-list",
    in_conflict + recorded.length > 1 && line("", say(`${recorded.length} saved, ${in_conflict} not saved.`,
      `${recorded.length} 项已保存，${in_conflict} 项未保存。`)),
    conflicts.map(conflictParts));
  byId("edit-again").hidden = !onEditAgain;
  byId("edit-again").onclick = () => {
    byId("conflicts").close();
    act(onEditAgain);
  };
  showDialog("conflicts");
}

// Undo, and the history to undo from. Both name an action of the log, so they are the same after a reload.

function drawUndo() {
  const last = state.list.last_action;
  byId("undo").disabled = !last;
  byId("undo").title = byId("undo-words").textContent = say("Undo", "撤销") + (last ? say(": ", "：") + actionWords(last) : "");
}

async function undo(action) {
  const receipt = await call("undo", {id: action.id});
  const done = say("Undone: ", "已撤销：") + actionWords(action);
  await conclude({...receipt, done}, {stays: true, uid: receipt.recorded.at(-1) || undefined});
  if (byId("history").open) await showHistory();
}

async function undoLast() {
  const last = state.list.last_action;
  if (last) await undo(last);
  else toast(say("This tab has nothing to undo. The history has every action.", "本标签页没有可撤销的操作。历史中有全部操作。"));
}

function actionLine(action) {
  return el("div", {className: action.is_undone ? "action undone" : "action"},
    line("", actionWords(action), authorWords(action)),
    action.is_undone ? say("undone", "已撤销") : smallButton(say("Undo", "撤销"), deliberate(() => undo(action))));
}

async function showHistory(offset = 0) {
  const {total, actions} = await call("history", {offset});
  const end = offset + actions.length;
  fill("actions",
    offset > 0 && smallButton(say("The latest", "最新的操作"), () => act(showHistory)),
    total ? actions.map(actionLine) : line("muted", say("Nothing has been decided yet.", "还没有任何决定。")),
    end < total && smallButton(say("Earlier actions", "更早的操作"), () => act(() => showHistory(end))));
  showDialog("history");
}

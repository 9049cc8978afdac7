// Small pieces that several parts of the page draw.

const fill = (id, ...children) => byId(id).replaceChildren(...present(children));
const line = (className, ...children) => el("p", {className}, children);
const heading = (english, chinese) => el("h3", {}, say(english, chinese));
const card = (id, ...children) => el("section", {id, className: "card"}, children);
const smallButton = (words, onclick) => el("button", {className: "small", type: "button", onclick}, words);
const records = count => say(counted(count, "record"), `${figure(count)} 条记录`);

function label(id, english, chinese) {
  byId(id).ariaLabel = byId(id).placeholder = say(english, chinese);
}

function diffLines(diffs) {
  const piece = ([kind, text]) => kind === "same" ? text : el(kind === "added" ? "ins" : "del", {}, text);
  return diffs.map(({name, is_code, pieces}) =>
    el("div", {className: "diff"}, el("span", {className: "muted"}, name), el(is_code ? "pre" : "p", {}, pieces.map(piece))));
}

const examples = shown => shown.map(({uid, diffs}) => [line("muted small", uid), diffLines(diffs)]);

function meaningOf(code) {
  const meaning = setup.meanings[code];
  return meaning ? say(...meaning) : "";
}

// A finding's message is English, so a reader of Chinese gets the meaning of its code before it.
function findingLines(findings) {
  if (!findings.length) return line("dot good", say("The audit finds nothing.", "审计没有发现问题。"));
  return findings.map(({severity, code, field, message, kept}) =>
    el("div", {className: kept ? "finding kept" : "finding"},
      el("b", {className: `dot ${severity}`, title: meaningOf(code)}, code),
      line("", kept && say("Kept. ", "已保留。"), say("", meaningOf(code)),
        !message.startsWith(field) && el("span", {className: "muted"}, `${field}: `), message)));
}

function tripWords({start_city, target_city, days, people}) {
  const size = say(`${counted(days, "day")} · ${counted(people, "person", "people")}`, `${days} 天 · ${people} 人`);
  return `${start_city} → ${target_city} · ${size}`;
}

// To keep one of these codes is to confirm the record.
const CONFIRMING = ["text_unverified", "wishes_unconfirmed"];

const ACTIONS = {
  accept: ["accept", "接受"], keep: ["keep", "保留"], edit: ["edit", "编辑"], wish: ["wish", "需求"],
  note: ["note", "备注"], rename: ["rename", "改名"], undo: ["undo", "撤销"],
};
const WISH_STEPS = {
  wish_confirm: ["confirm a wish", "确认需求"], wish_dismiss: ["pass over words", "略过词句"],
  wish_remove: ["remove a wish", "删除需求"], wish_put: ["set a wish", "设定需求"], wish_trip: ["change the trip", "修改行程"],
};

const verbOf = ({action, codes}) => say(...(WISH_STEPS[codes[0]] ?? ACTIONS[action]));

// Such as "accept · noncanonical_label · 32 records".
function actionWords(made) {
  const {action, codes, uid, rename, count = 1} = made;
  const names = rename && `${rename.join(" → ")}${count > 1 ? ` (+${count - 1})` : ""}`;
  const subject = names || (count > 1 ? records(count) : uid);
  return [verbOf(made), subject, action !== "wish" && codes.join(", ")].filter(Boolean).join(" · ");
}

function authorWords({who, when, note}) {
  const time = new Date(when).toLocaleString(document.documentElement.lang);
  return [el("span", {className: "muted"}, ` — ${who}, ${time}`), note && `\n“${note}”`];
}

// Asks before `action`, which closes the dialog when it is done.
function ask(question, yesWords, action) {
  fill("question", question);
  fill("yes", yesWords, " ", el("kbd", {}, "Enter"));
  byId("yes").onclick = event => event.detail > 1 || act(() => byId("confirm").open && action());
  showDialog("confirm");
}

function askToDiscard(then) {
  ask(line("", say("Discard what you have typed?", "放弃已输入的内容吗？")), say("Discard", "放弃"), () => {
    byId("confirm").close();
    return then();
  });
}

// Esc and Cancel ask first while `hasDraft()` holds.
const draftGuards = [];

function guardDraft(id, hasDraft) {
  const dialog = byId(id);
  draftGuards.push(() => dialog.open && hasDraft());
  dialog.leave = () => hasDraft() ? askToDiscard(() => dialog.close()) : dialog.close();
  // A browser lets a page refuse only the first `cancel`, so the key itself is caught.
  dialog.addEventListener("keydown", event => {
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault();
    dialog.leave();
  });
}

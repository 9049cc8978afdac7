"use strict";
// Records are other people's text. It reaches the page only as text nodes, through `make` and `fill`.
const $ = (id) => document.getElementById(id);
const state = { code: "", index: 0, list: null, shown: null, undo: [], term: null, onYes: null };

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children.flat().filter(Boolean));
  return element;
}
const fill = (id, ...children) => $(id).replaceChildren(...children.flat().filter(Boolean));
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const filter = () => ({ status: $("status").value, severity: $("severity").value, code: state.code, search: $("search").value });

async function call(name, body) {
  const response = await fetch(`/api/${name}`, { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("The review server has stopped. Nothing more is saved until it runs again.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function toast(message, failed = false) {
  (document.querySelector("dialog[open]") ?? document.body).append($("toast"));
  Object.assign($("toast"), { textContent: message, className: failed ? "failed" : "" });
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => fill("toast"), failed ? 8000 : 2500);
}

// Actions run one after another, so a key pressed early acts on the record that the one before leads to.
let queue = Promise.resolve();
let waiting = 0;
function act(action) {
  document.body.ariaBusy = Boolean(++waiting);
  queue = queue.then(action).catch((error) => toast(error.message, true)).then(() => (document.body.ariaBusy = Boolean(--waiting)));
}
// For typing: of several keystrokes that wait, only the last needs an answer.
function latest(action) {
  let newest = 0;
  return () => {
    const turn = ++newest;
    act(() => turn === newest && action());
  };
}

// Drawing

const marked = (pieces) => pieces.map(([severity, text]) => (severity ? make("mark", severity, text) : text));
const changed = (pieces) => pieces.map(([kind, text]) => (kind === "same" ? text : make(kind === "added" ? "ins" : "del", "", text)));
const diff = ({ name, pieces }, tag = name === "Text" ? "p" : "pre") => make("div", "diff", make("span", "muted", name), make(tag, "", changed(pieces)));

function findingLines(findings) {
  const line = ({ severity, code, message, kept }) =>
    make("div", kept ? "finding kept" : "finding", make("b", `dot ${severity}`, code), make("p", "", kept && "Kept. ", message));
  return findings.length ? findings.map(line) : make("p", "dot good", "The audit finds nothing.");
}

function clickable(className, chosen, action, ...children) {
  return Object.assign(make("div", chosen ? `${className} chosen` : className, ...children), { onclick: () => act(action) });
}

function drawList() {
  const { total, offset, rows, kinds, records, decided, texts, retired } = state.list;
  fill("progress", `${count(records, "record")} · ${decided} decided · Texts: ${texts}${retired ? ` · ${count(retired, "retired decision")}` : ""}`);
  fill("position", total ? `${state.index + 1} of ${total.toLocaleString("en")}` : "None");
  fill("kinds", clickable("kind", !state.code, () => chooseKind(""), "Every kind"), kinds.map(([severity, code, number]) =>
    clickable("kind", code === state.code, () => chooseKind(code), make("span", `dot ${severity}`), code, make("b", "", `${number}`))));
  const more = (label, index) => clickable("row muted", false, () => show(index), label);
  fill("rows", offset > 0 && more("Earlier records", offset - 1), rows.map(({ uid, severity, codes, action }, row) =>
    clickable("row", offset + row === state.index, () => show(offset + row),
      make("div", "", make("span", `dot ${severity}`), uid), make("div", "muted", [action, ...codes].filter(Boolean).join(" · ") || "clean"))),
    offset + rows.length < total && more("Later records", offset + rows.length));
  $("whole-kind").hidden = !state.code || $("status").value !== "open";
  for (const chosen of document.querySelectorAll("nav .chosen")) chosen.scrollIntoView({ block: "nearest" });
}

function drawCase() {
  $("case").hidden = !state.shown;
  $("empty").hidden = Boolean(state.shown);
  if (!state.shown) return;
  const { uid, heading, source, text, text_status, programs, findings, proposal, applied, history, retired } = state.shown;
  for (const [id, content] of Object.entries({ uid, heading, source, text: marked(text), findings: findingLines(findings) })) fill(id, content);
  fill("text-status", text_status);
  fill("history", retired && make("p", "warning", "An earlier decision was retired, because the record has changed."),
    history.map(({ action, who, when, note }) => make("p", "", `${action} by ${who}, ${new Date(when).toLocaleString()}${note && `: ${note}`}`)));
  const faulty = programs.some((program) => program.severity);
  fill("programs", programs.map(({ name, pieces, severity }) => {
    const lastLine = pieces.map(([, piece]) => piece).join("").trim().split("\n").pop();
    const details = make("details", "", make("summary", severity, name, make("code", "", lastLine)), make("pre", "", marked(pieces)));
    return Object.assign(details, { open: Boolean(severity) || !faulty });
  }));
  $("programs").querySelector("mark, details[open]")?.scrollIntoView({ block: "nearest" });
  $("source-card").hidden = !source;
  $("accept").disabled = $("proposal").hidden = !proposal;
  $("applied").hidden = !applied.length;
  fill("applied", make("h3", "", "Changed so far"), applied.map((part) => diff(part)));
  if (proposal) {
    fill("proposal", make("h3", "", "Proposed repair"), make("p", "", proposal.reasons.join(" ")),
      proposal.changes_meaning && make("p", "warning", "This changes what the query asks for."),
      !proposal.settled && make("p", "warning", "It does not mend everything."), proposal.diffs.map((part) => diff(part)));
  }
}

// Moving

async function show(index, { reload = false, uid = null } = {}) {
  const { offset, rows, total } = state.list ?? {};
  if (reload || ((index < offset || index >= offset + rows.length) && index >= 0 && index < total)) {
    state.list = await call("cases", { filter: filter(), offset: index });
  }
  const found = state.list.rows.findIndex((row) => row.uid === uid);
  state.index = found >= 0 ? state.list.offset + found : Math.max(0, Math.min(index, state.list.total - 1));
  uid ??= state.list.rows[state.index - state.list.offset]?.uid;
  state.shown = uid ? await call("case", { uid, code: state.code }) : null;
  drawList();
  drawCase();
}
const restart = () => show(0, { reload: true });

function chooseKind(code) {
  state.code = code;
  return restart();
}

function stepKind(step) {
  const codes = ["", ...new Set(state.list.kinds.map(([, code]) => code))];
  return chooseKind(codes.at((Math.max(0, codes.indexOf(state.code)) + step) % codes.length));
}

// Deciding

async function recorded(verb, { uids, save }) {
  if (uids.length || save !== undefined) state.undo.push({ uids, save });
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  $("note").value = "";
  await show(state.index, { reload: true });
  if (state.code && !state.list.total) await chooseKind("");
  toast(`${verb} ${uids.length === 1 ? uids[0] : count(uids.length, "record")}`);
}

async function decide(action, verb, draft = {}) {
  if (!state.shown) return;
  const { uid, version } = state.shown;
  try {
    await recorded(verb, await call("decide", { uid, version, action, code: state.code, note: $("note").value, ...draft }));
  } catch (error) {
    await show(state.index, { reload: true, uid });
    throw error;
  }
}

function decideKind(action, verb, question) {
  if ($("whole-kind").hidden) return toast("Choose one kind of finding among the open records first.", true);
  fill("question", `${question} ${state.code} in ${count(state.list.total, "record")}?`);
  state.onYes = () => decideInBatches(action, verb);
  $("confirm").showModal();
}

// Each batch is on the disk before the next is sent, and is small enough for the page to keep answering.
async function decideInBatches(action, verb) {
  const [listed, size, uids] = [await call("uids", filter()), action === "keep" ? 1000 : 25, []];
  try {
    for (let start = 0; start < listed.length; start += size) {
      fill("question", `${start.toLocaleString("en")} of ${count(listed.length, "record")} done…`);
      uids.push(...(await call("decide-kind", { code: state.code, action, uids: listed.slice(start, start + size) })).uids);
    }
  } finally {
    await recorded(verb, { uids });
  }
}

async function undo() {
  const browsing = $("status").value !== "open" && state.shown?.history.length && state.undo.at(-1)?.save === undefined;
  const step = browsing ? { uids: [state.shown.uid] } : state.undo.pop() ?? { uids: [] };
  const { uids } = await call("undo", step);
  if (browsing) state.undo = [];
  await show(state.index, { reload: true, uid: uids[0] });
  const undone = [step.save !== undefined && "the glossary", uids.length && count(uids.length, "record")].filter(Boolean);
  toast(undone.length ? `Undone in ${undone.join(" and ")}` : "Nothing to undo. Earlier decisions are under Decided.");
}

// Editing

// A text box turns CRLF into LF, so one that was not touched gives back what it was given.
const typed = (box) => (box.value === box.given.replace(/\r\n?/g, "\n") ? box.given : box.value);
const draft = () => ({ text: typed($("draft-text")), programs: [...$("draft-programs").children].map(typed) });
const checkDraft = async () => fill("draft-findings", findingLines((await call("check", { uid: state.shown.uid, ...draft() })).findings));

function edit() {
  if (!state.shown) return;
  const { text, programs } = state.shown.draft;
  const load = (box, value) => Object.assign(box, { value, given: value });
  load($("draft-text"), text);
  fill("editor-source", state.shown.source);
  fill("draft-programs", programs.map((program) => Object.assign(load(make("textarea", ""), program), { spellcheck: false, ariaLabel: "Program" })));
  $("editor").showModal();
  $("draft-text").focus();
  return checkDraft();
}

// The glossary

const previewTerm = latest(async () => {
  $("term-save").disabled = true;
  if (!state.term) return;
  const { total, queries, changed: isNew } = await call("term-preview", state.term);
  $("term-save").disabled = !isNew;
  fill("touched", make("h3", "", `Touches ${total} ${total === 1 ? "query" : "queries"}`), queries.map((query) => diff(query, "p")));
});

async function findTerms() {
  const { terms, problem } = await call("terms", { search: $("term-search").value, uid: state.shown?.uid ?? "" });
  const row = (term) => {
    const box = Object.assign(make("input", ""), { value: term.en, ariaLabel: `English for ${term.zh}` });
    box.onfocus = box.oninput = () => {
      state.term = { ...term, new_en: box.value };
      previewTerm();
    };
    box.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && act(saveTerm));
    return make("tr", "", make("td", "", term.zh), make("td", "muted", [term.city, term.kind, term.origin].filter(Boolean).join(" · ")), make("td", "", box));
  };
  state.term = null;
  $("term-save").disabled = true;
  fill("touched");
  fill("terms", terms.length ? make("table", "", terms.map(row)) : make("p", "muted", problem ?? "No entry matches."));
}

async function saveTerm() {
  if (!$("term-save").disabled) await recorded("Saved the entry and updated", await call("term-save", state.term));
}

// Keys and controls

const KEYS = {
  ArrowDown: () => show(state.index + 1),
  ArrowUp: () => show(state.index - 1),
  j: () => show(state.index + 1),
  p: () => show(state.index - 1),
  "]": () => stepKind(1),
  "[": () => stepKind(-1),
  a: () => decide("accept", "Accepted"),
  k: () => decide("keep", "Kept"),
  A: () => decideKind("accept", "Accepted", "Accept each proposal that mends"),
  K: () => decideKind("keep", "Kept", "Keep"),
  u: undo,
  e: edit,
  g: () => ($("glossary").showModal(), findTerms()),
  n: () => $("note").focus(),
  "/": () => $("search").select(),
  "?": () => $("keys").showModal(),
};

document.onkeydown = (event) => {
  if (event.isComposing) return;
  if ($("editor").open && event.key === "Enter" && (event.ctrlKey || event.metaKey)) return $("save").click();
  if (document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("body > :not(dialog) :is(input, select)")) return void (["Enter", "Escape"].includes(event.key) && event.target.blur());
  // A key held down may scroll through records, but never decides them.
  if (!Object.hasOwn(KEYS, event.key) || (event.repeat && (waiting || !/^(Arrow|j|p)/.test(event.key)))) return;
  event.preventDefault();
  act(KEYS[event.key]);
};
for (const button of document.querySelectorAll("[data-key]")) button.onclick = () => act(KEYS[button.dataset.key]);
for (const button of document.querySelectorAll("[data-close]")) button.onclick = () => button.closest("dialog").close();
for (const dialog of document.querySelectorAll("dialog")) dialog.onclose = () => document.body.append($("toast"));
for (const id of ["status", "severity"]) $(id).onchange = () => ($(id).blur(), act(restart));
$("search").oninput = latest(restart);
$("editor").oninput = latest(checkDraft);
$("term-search").oninput = latest(findTerms);
$("save").onclick = () => act(() => $("editor").open && decide("edit", "Saved", draft()));
$("yes").onclick = () => act(() => $("confirm").open && state.onYes());
$("term-save").onclick = () => act(saveTerm);
act(restart);

// The filters and the list of records. The address says what is shown, and `load` shows it.

const STATUSES = {
  open: ["Open", "待处理"], unverified: ["Texts to verify", "待核实的文本"], unconfirmed: ["Wishes to confirm", "待确认的需求"],
  decided: ["Decided", "已处理"], all: ["All records", "全部记录"],
};
const SEVERITIES = {"": ["Any level", "所有级别"], error: ["Errors", "错误"], warning: ["Warnings", "警告"]};

function currentFilter() {
  const known = (name, choices, otherwise) => Object.hasOwn(choices, address.get(name)) ? address.get(name) : otherwise;
  const status = known("status", STATUSES, "open"), severity = known("severity", SEVERITIES, "");
  return {status, severity, code: address.get("code"), search: address.get("search")};
}

// Shows the record `uid`. If the list lacks it, the one at `index` is shown, unless it `stays` all the same.
async function load({uid = address.get("uid"), index = state.list?.index ?? 0, stays = true} = {}) {
  await saveNote();
  const list = state.list = await call("cases", {filter: currentFilter(), uid, index, tab});
  const listed = list.rows[list.index - list.offset]?.uid;
  const wanted = stays && uid ? uid : listed, before = state.shown?.uid;
  try {
    const view = wanted && await call("case", {uid: wanted, code: list.kind, lang: pageLanguage()});
    state.shown = view ? {...view, id: newActionId(), isListed: wanted === listed} : null;
  } catch (error) {
    state.shown = null;
    throw error;
  } finally {
    history.replaceState(null, "", address.with({uid: wanted}));
    drawFilters();
    drawList();
    drawRecord({fromTop: wanted !== before});
  }
}

function step(by) {
  const isBetween = state.shown && !state.shown.isListed && by > 0;  // its place in the list is the next one's now
  return load({uid: "", index: state.list.index + (isBetween ? 0 : by)});
}

function setFilter(changes, options) {
  address.set({...changes, uid: ""}, options);
}

function stepKind(by) {
  const codes = ["", ...new Set(state.list.kinds.map(([, code]) => code))];
  const next = codes.at((Math.max(0, codes.indexOf(state.list.kind)) + by) % codes.length);
  address.go(kindAddress(next));
}

function kindAddress(code) {
  const isQueue = ["unverified", "unconfirmed"].includes(currentFilter().status);
  return address.with({code, uid: "", ...isQueue && {status: "open", severity: ""}});
}

function drawFilters() {
  const {status, severity, search} = currentFilter();
  const options = (choices, chosen) =>
    Object.entries(choices).map(([value, words]) => el("option", {value, selected: value === chosen}, say(...words)));
  fill("status", options(STATUSES, status));
  fill("severity", options(SEVERITIES, severity));
  if (document.activeElement !== byId("search")) byId("search").value = search;
  label("search", "Search uid or text  ( / )", "搜索 uid 或文本（/）");
  label("status", "Status", "状态");
  label("severity", "Severity", "级别");
}

function progressWords({records: total, decided, texts, retired}) {
  const {verified, unverified, wrong} = texts;
  return [
    setup.who,
    say(`${figure(decided)} of ${figure(total)} decided`, `已处理 ${figure(decided)}/${figure(total)}`),
    say(`Texts: ${verified} verified, ${unverified} unverified, ${wrong} wrong`,
      `文本：${verified} 已核实，${unverified} 未核实，${wrong} 有误`),
    retired && say(counted(retired, "retired decision"), `${retired} 个决定已失效`),
  ].filter(Boolean).join(" · ");
}

function drawList() {
  const {total, index, offset, rows, kind, kinds} = state.list;
  const link = (className, isChosen, properties, ...children) =>
    el("a", {className: isChosen ? `${className} chosen` : className, ...properties}, children);
  const dot = severity => el("span", {className: `dot ${severity}`});
  const more = (words, index) => el("button", {className: "row muted", onclick: () => act(() => load({uid: "", index}))}, words);
  byId("progress").title = byId("progress").textContent = progressWords(state.list);
  fill("position", total ? `${figure(index + 1)} / ${figure(total)}` : say("None", "无"));
  fill("kinds", link("kind", !kind, {href: kindAddress("")}, say("Every kind", "所有类型")),
    kinds.map(([severity, code, count]) =>
      link("kind", code === kind, {href: kindAddress(code), title: meaningOf(code)}, dot(severity), code, el("b", {}, count))));
  fill("rows",
    offset > 0 && more(say("Earlier records", "前面的记录"), offset - 1),
    rows.map(({uid, severity, codes, action}) =>
      link("row", uid === state.shown?.uid, {href: address.with({uid}), tabIndex: -1},
        el("div", {}, dot(severity), uid),
        el("div", {className: "muted"}, [action && say(...ACTIONS[action]), ...codes].filter(Boolean).join(" · ") || say("clean", "无问题")))),
    offset + rows.length < total && more(say("Later records", "后面的记录"), offset + rows.length));
  byId("whole-kind").hidden = !kind || !total || ["decided", "all"].includes(currentFilter().status);
  byId("whole-kind").firstElementChild.hidden = CONFIRMING.includes(kind);
  for (const chosen of document.querySelectorAll("nav .chosen")) chosen.scrollIntoView({block: "nearest"});
  drawUndo();
}

// A narrow window shows the list or the record.
function toggleList(isListing = !document.body.classList.contains("listing")) {
  byId("list-toggle").ariaExpanded = document.body.classList.toggle("listing", isListing);
}

for (const id of ["status", "severity"]) byId(id).onchange = () => setFilter({[id]: byId(id).value, ...id === "status" && {code: ""}});
byId("search").oninput = () => setFilter({search: byId("search").value}, {replace: true});
byId("rows").onclick = event => event.target.closest("a") && toggleList(false);
address.onChange(latest(() => load({index: address.get("uid") ? state.list?.index : 0})));

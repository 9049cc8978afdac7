// A drafted request: its text with each wish marked, beside what the programs ask in plain words.

const DOUBTS = {
  softened: ["The text softens this.", "原文语气较委婉。"],
  partly_read: ["Its clause was only partly understood.", "这句话只读懂了一部分。"],
  inferred: ["The text only implies part of this.", "部分内容是从原文推断的。"],
};
const GAPS = {
  unread: ["Not understood.", "未能读懂。"], inexpressible: ["The sandbox cannot check this.", "沙盒无法检查这一点。"],
  ambiguous: ["This can mean several places:", "可能指多个地点："], unclear: ["Too unclear for a program.", "意思不够明确。"],
  removed: ["Its wish was removed.", "对应的需求已删除。"],
};

async function takeStep(shown, step, id = `${shown.id}-${step.step}-${step.index}`) {
  const receipt = await withNote(note => call("wish", {id, uid: shown.uid, seen: shown.version, step, note}));
  byId("wish-editor").close();
  await conclude(receipt, {stays: true});
}

function confirmNextWish() {
  const {request} = state.shown ?? {};
  const next = request && [request.trip, ...request.wishes].find(({index, confirmed_by}) => index !== null && !confirmed_by);
  return next && takeStep(state.shown, {step: "confirm", index: next.index});
}

function requestText({draft, request}) {
  const spans = (quotes, className, title) => quotes.map(({span: [start, end]}) => ({start, end, className, title}));
  const text = el("p", {id: "text"}, marked(draft.text, [
    ...request.wishes.flatMap(({quotes, number, words}) => spans(quotes, `wish wish-${number}`, words)),
    ...request.gaps.filter(gap => !gap.dismissed_by).flatMap(({quote, kind}) => spans([quote], "gap", say(...GAPS[kind]))),
    ...spans(request.trip.quotes, "trip", ""),
  ]));
  for (const {number} of request.wishes) text.querySelector(`.wish-${number}`)?.setAttribute("data-number", number);
  return text;
}

const stepButton = (shown, words, step, index) => smallButton(words, deliberate(() => takeStep(shown, {step, index})));
const doubtLine = doubts => doubts.length > 0 && line("warning small", doubts.map(doubt => say(...DOUBTS[doubt])).join(" "));

function confirmation(shown, {index, confirmed_by}) {
  if (confirmed_by) return el("span", {className: "good small"}, `✓ ${confirmed_by}`);
  return index !== null && stepButton(shown, say("Confirm", "确认"), "confirm", index);
}

function tripRow(shown) {
  const {trip} = shown.request;
  return el("div", {className: "wish-row", id: "trip-row"},
    el("div", {}, line("", tripWords(shown.draft.trip)), doubtLine(trip.doubts)),
    confirmation(shown, trip),
    smallButton(say("Change", "修改"), () => act(showTripForm)));
}

function wishRow(shown, wish) {
  const {index, number, words, quotes, origin, doubts} = wish;
  const point = isPointed => () => {
    for (const mark of document.querySelectorAll(`#text .wish-${number}`)) mark.classList.toggle("pointed", isPointed);
  };
  const quoted = quotes.map(quote => `“${quote.words}”`).join(" ") || say("No words of the text are marked for it.", "原文中没有对应的词句。");
  const row = el("div", {className: "wish-row", dataset: {index}, onmouseenter: point(true), onmouseleave: point(false)},
    el("div", {},
      line("", el("span", {className: "number-tag"}, number), words || say("A program that has no plain words. See it below.", "这个程序无法转述，见下方。")),
      line("muted small", quoted, origin === "model" && say(" · drafted by a model", " · 由模型起草")),
      doubtLine(doubts)),
    confirmation(shown, wish),
    smallButton(say("Change", "修改"), () => act(() => showWishForm({index}))),
    stepButton(shown, say("Remove", "删除"), "remove", index));
  row.addEventListener("focusin", point(true));
  row.addEventListener("focusout", point(false));
  return row;
}

function gapRow(shown, {kind, quote, candidates, dismissed_by}, index) {
  return el("div", {className: "wish-row gap-row"},
    el("div", {},
      line(dismissed_by ? "muted" : "", dismissed_by ? quote.words : el("mark", {}, quote.words)),
      line("muted small", say(...GAPS[kind]), " ", candidates.join(", "))),
    dismissed_by ? el("span", {className: "good small"}, `✓ ${dismissed_by}`) : stepButton(shown, say("Needs no check", "无需检查"), "dismiss", index),
    smallButton(say("Make it a wish", "设为需求"), () => act(() => showWishForm({words: quote.words, start: quote.span[0]}))));
}

// Words that are selected in the text become the new wish's.
function addWish() {
  const selection = getSelection(), isInText = byId("text")?.contains(selection.anchorNode);
  const words = isInText ? selection.toString() : "";
  act(() => state.shown?.request && showWishForm({words}));
}

function requestParts(shown) {
  const {wishes, gaps} = shown.request;
  return el("div", {id: "request"}, el("div", {className: "sides"},
    card("text-card", heading("The request", "原文"), requestText(shown)),
    card("wishes", heading("What a plan is checked for", "行程计划要满足的要求"),
      tripRow(shown),
      wishes.map(wish => wishRow(shown, wish)),
      gaps.map((gap, index) => gapRow(shown, gap, index)),
      el("button", {id: "add-wish", onclick: addWish}, say("Add a wish", "添加需求"), " ", el("kbd", {}, "w")))));
}

function feasibilityLines({status, reason, mend, days}) {
  if (status === "solved") return line("dot good", say("It can be met: a plan was found.", "可以满足：已找到可行的行程。"));
  const verdict = status === "impossible" ? say("It cannot be met. ", "无法满足。") : say("No plan was found. ", "没有找到可行的行程。");
  const changes = mend.map(change => change.new ? `“${change.new}”` : say(`without “${change.old}”`, `去掉“${change.old}”`));
  if (days) changes.push(say(counted(days, "day"), `改为 ${days} 天`));
  return [
    line("dot error", el("b", {}, verdict), reason),
    changes.length > 0 && line("small", say("It could be met so: ", "这样改即可满足："), changes.join(" ")),
  ];
}

// Solving can take a moment, so the page does not wait for it.
async function showFeasibility({uid}) {
  const place = byId("feasibility");
  place.append(line("dot muted", say("Looking for a plan…", "正在寻找可行的行程……")));
  try {
    const verdict = await call("feasibility", {uid, lang: pageLanguage()});
    place.replaceChildren(...present([feasibilityLines(verdict)]));
    const rows = place.isConnected ? document.querySelectorAll(".wish-row[data-index]") : [];
    for (const row of rows) row.classList.toggle("in-conflict", verdict.conflict.includes(Number(row.dataset.index)));
  } catch (error) {
    place.replaceChildren(line("dot warning", error.message));
  }
}

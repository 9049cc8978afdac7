// The open record, and beneath it what each button will do.

const TEXT_STATUSES = {
  rule: ["verified by rule", "规则已核实"], model: ["verified by a model", "模型已核实"],
  reviewer: ["verified by a reviewer", "审核人已核实"], unverified: ["unverified", "未核实"], wrong: ["wrong", "有误"],
};

function drawRecord({fromTop}) {
  const shown = state.shown, top = fromTop ? 0 : byId("case").scrollTop;
  byId("case").hidden = byId("decision").hidden = !shown;
  byId("empty").hidden = Boolean(shown);
  if (!shown) return;
  // A request's own rows show what is unconfirmed or was not understood.
  const findings = shown.findings.filter(({code}) => !(shown.request && CONFIRMING.includes(code)));
  fill("case",
    el("div", {className: "title"}, el("h2", {id: "uid"}, shown.uid), el("span", {className: "muted"}, tripWords(shown.draft.trip))),
    shown.retired && line("card warning", say("An earlier decision was retired, because the record has changed.",
      "记录已变动，先前的决定不再有效。")),
    (findings.length > 0 || !shown.request) && card("findings", findingLines(findings)),
    shown.request ? requestParts(shown) : textParts(shown),
    shown.applied.length > 0 && card("applied", heading("Changed so far", "已作的修改"), diffLines(shown.applied)),
    shown.history.length > 0 && card("decisions", heading("Decisions", "已作的决定"), shown.history.map(actionLine)),
    card("programs", heading("Programs", "程序"), programParts(shown)));
  drawOutcome(shown);
  byId("case").scrollTop = top;
  if (shown.request) showFeasibility(shown);
}

function textParts({source, draft, text_name, text_status, marks}) {
  const status = say(...TEXT_STATUSES[text_status]);
  return el("div", {className: "sides"},
    source && card("source-card", heading("Source", "原文"), el("p", {id: "source", lang: "zh"}, source.text)),
    card("text-card", el("h3", {title: text_name}, say(`Text (${status})`, `文本（${status}）`)),
      el("p", {id: "text"}, marked(draft.text, marks))));
}

// Those with a finding come first and open, each beside its source's.
function programParts({programs, draft, source}) {
  const parts = programs.map(({name, words, marks, severity}, index) => {
    const program = draft.programs[index], original = source?.programs[index];
    const gist = words || program.trim().split("\n").at(-1);
    return el("details", {open: Boolean(severity)},
      el("summary", {className: severity}, name, el("code", {}, gist)),
      words && line("small", words),
      el("div", {className: "sides"},
        original && original !== program && el("pre", {className: "muted", lang: "zh"}, original),
        el("pre", {}, marked(program, marks))));
  });
  return [parts.filter(part => part.open), parts.filter(part => !part.open)];
}

function keepWords({keeps, request}) {
  const others = keeps.filter(code => !CONFIRMING.includes(code)).join(", ");
  if (request && keeps.some(code => CONFIRMING.includes(code))) {
    return [say("Confirm all", "全部确认"),
      say("says that the trip and every wish are right, and that the other words need no check.",
        "表示行程和每项需求都正确，其余词句无需检查。") + (others && say(` It lets stand: ${others}.`, `并保留：${others}。`))];
  }
  const confirms = say("records that you have read the text, and that it says what its programs say.",
    "表示你已读过文本，它与程序的意思一致。");
  if (!others && keeps.length) return [say("Confirm the text", "确认文本"), confirms];
  const stands = others ? say(`changes nothing, and lets stand: ${others}.`, `不作修改，并保留：${others}。`) : say("changes nothing.", "不作修改。");
  return [say("Keep", "保留"), keeps.includes("text_unverified") ? `${stands}${say(" It also ", "同时")}${confirms}` : stands];
}

function proposalParts({reasons, changes_meaning, settled, also_rewrites, diffs}) {
  return el("div", {id: "proposal"},
    line("small", el("b", {}, say("Accept", "接受")), say(" makes these changes. ", "：作以下修改。"),
      changes_meaning && el("b", {className: "warning"}, say("They change what the query asks for. ", "这会改变查询的要求。")),
      also_rewrites.length > 0 && say(`They also mend ${also_rewrites.join(", ")}. `, `同时会修复 ${also_rewrites.join(", ")}。`),
      !settled && el("b", {className: "warning"}, say("They do not mend everything. ", "并未修复全部问题。"))),
    diffLines(diffs),
    el("p", {className: "reasons muted small", title: reasons.join("\n")}, reasons.join(" ")));
}

function drawOutcome(shown) {
  const [keep, meaning] = keepWords(shown);
  fill("outcome",
    shown.request && el("div", {id: "feasibility", role: "status"}),
    shown.is_held_back && line("dot error", say("The changes bring in an error, so they are held back until it is mended or kept.",
      "修改带来了新的错误。修复或保留该错误之前，修改不会生效。")),
    shown.proposal && proposalParts(shown.proposal),
    line("small", el("b", {}, keep), say(" ", "："), meaning));
  fill("keep-words", keep);
  byId("outcome").scrollTop = 0;
  byId("accept").disabled = !shown.proposal;
  byId("accept").hidden = Boolean(shown.request) && !shown.proposal;
  label("note", "Note on this record  ( n )", "给这条记录写备注（n）");
}

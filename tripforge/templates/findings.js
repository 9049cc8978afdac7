// Findings within their record. A record has `fields`, and its original's as `source`, named as findings name them.

const KIND_FILTERS = ["severity", "code", "origin"];
const FINDING_FILTERS = [...KIND_FILTERS, "text_status"];
const TEXT_FIELDS = ["nature_language", "query", "query_with_constraints"];
const NAMED_PROGRAM = /hard_logic_py\[\d+\]/g;

const isWithin = (name, field) => name === field || name.startsWith(`${field}.`) || name.startsWith(`${field}[`);
const isProgram = name => isWithin(name, "hard_logic_py");
const fieldText = (fields, name) => Object.hasOwn(fields, name) ? fields[name] : undefined;

// The tags of a row, from the severity, code and origin of each of its findings.
function findingTags(parts) {
  return Object.fromEntries(KIND_FILTERS.map(name => [name, [...new Set(parts.map(part => part[name]))]]));
}

// The marks that some findings leave in one field.
function spansIn(name, findings) {
  return findings.filter(finding => finding.field === name && finding.span).map(({span: [start, end], severity, code}) =>
    ({start, end, className: severity, title: code}));
}

// One field, marked, beside the original's if that differs.
function fieldView(name, {fields, source}, findings) {
  const text = fieldText(fields, name), original = fieldText(source, name);
  const hasOther = original !== undefined && original !== text;
  return sideBySide([
    {label: name, text, spans: spansIn(name, findings)},
    hasOther && {label: nameOf("source"), text: original, lang: "zh"},
  ], isProgram(name) ? "pre" : "p");
}

// The findings that the filters ask for come first.
function findingsView(findings, recordOf) {
  const isChosen = finding => KIND_FILTERS.every(name => ["", finding[name]].includes(address.get(name)));
  const ordered = [...findings.filter(isChosen), ...findings.filter(finding => !isChosen(finding))];
  return ordered.map(finding => findingView(finding, recordOf(finding)));
}

function findingView(finding, record) {
  const {severity, code, origin, field, message, lang} = finding;
  return el("div", {className: "finding", dataset: {tone: severity}},
    el("div", {className: "toolbar"},
      pill(severity, severity), linkTo({code}, el("code", {}, code)), lang && pill(lang), pill(origin),
      el("code", {className: "muted"}, field), el("span", {className: "muted"}, meaningOf(code))),
    el("p", {}, marked(message)),
    suggestionView(finding, fieldText(record.fields, field)),
    fieldsBehind(finding, record).map(name => fieldView(name, record, [finding])),
    finding.plan && planView(finding.plan.map(day => stopsOf(day))),
    finding.queries && touchedView(finding.queries));
}

// The fields that a finding is about, and the programs that it names or quotes. The texts are in view already.
function fieldsBehind({field, message, suggestion}, {fields}) {
  const named = message.match(NAMED_PROGRAM) ?? [], isOnText = TEXT_FIELDS.includes(field);
  const isAbout = name => isWithin(name, field) && !isOnText && !["hard_logic_py", "meta_info"].includes(field);
  const isQuoted = name => isOnText && !named.length && isProgram(name) && suggestion && fields[name].includes(suggestion);
  return Object.keys(fields).filter(name => isAbout(name) || named.includes(name) || isQuoted(name));
}

// The faulty words, and what they should probably be.
function suggestionView({span, suggestion, severity, field}, text) {
  const words = span && text !== undefined ? [...text].slice(...span).join("") : "";
  if (!words && suggestion === undefined) return null;
  const label = say("Suggested: ", "建议：");
  if (!words && isProgram(field)) return sideBySide([{label, text: suggestion}], "pre");
  return el("p", {className: "suggestion"},
    words && [el("mark", {className: severity}, marked(words)), " "],
    suggestion !== undefined && [
      el("span", {className: "muted"}, words ? `→ ${label}` : label),
      suggestion ? el("mark", {className: "added"}, marked(suggestion)) : say("remove it", "删除"),
    ]);
}

function touchedView(uids) {
  const summary = say(`Touches ${counted(uids.length, "query", "queries")}`, `影响 ${figure(uids.length)} 条查询`);
  const links = () => el("div", {className: "touched"}, uids.map(uid => linkTo({q: uid}, el("code", {}, uid))));
  return foldout(summary, links, {open: uids.length <= 30});
}

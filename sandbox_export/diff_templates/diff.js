// The page of a diff: a row for each changed record, sandbox row, file and manifest field, and each touched query.

const shelf = new Shelf("changes");
const TONES = {added: "good", removed: "error", changed: "warning", direct: "warning"};

function rowOf([id, title, values, trip]) {
  const tags = Object.fromEntries(Object.entries(values).map(([filter, value]) => [filter, [value]]));
  return {id, title, about: [title], values, trip, tags: {...tags, ...tripTags(trip)}};
}

function describe({title, values: {part, change, table, language}}) {
  return {title, note: present([nameOf(change), table ?? nameOf(part), language]).join(" · "), tone: TONES[change]};
}

// Two texts have their changed words marked. Any other value is marked whole.
function editView({name, old, new: now, spans}) {
  function version(text, side, className, label) {
    const marks = spans?.[side] ?? [[0, [...text ?? ""].length]];
    return text !== null && {label: `${name} · ${label}`, text, spans: marks.map(([start, end]) => ({start, end, className}))};
  }
  const versions = [version(old, 0, "removed", say("before", "之前")), version(now, 1, "added", say("after", "之后"))];
  return sideBySide(versions, name.startsWith("hard_logic_py") ? "pre" : "p");
}

async function view({id, index, title, values: {part, change, language, solvability}, trip}) {
  const {edits, notes, text} = await shelf.body(index);
  const facts = present([part, language, solvability, trip && [tripOf(trip), sizeOf(trip)]]).map(fact => pill(fact));
  return [
    recordHeader(id, title, pill(change, TONES[change]), facts),
    notes.length > 0 && el("ul", {}, notes.map(note => el("li", {}, marked(note)))),
    text && sideBySide([{text}]),
    edits.map(editView),
  ];
}

shelf.heads().then(heads => new Browser({
  rows: heads.map(rowOf), filters: ["part", "change", "table", "language", "solvability", "to"],
  texts: () => shelf.texts(), describe, view,
}));

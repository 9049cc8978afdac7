// The page of an audit: a row for each record that has findings.

const LONG_TEXT = 600;  // characters; a longer text would push the findings out of sight
const shelf = new Shelf("records");

function rowOf([id, title, trip, textStatus, parts, about]) {
  const tags = {...findingTags(parts), ...tripTags(trip), text_status: textStatus ? [textStatus] : []};
  return {id, title, trip, about, parts, tags};
}

function describe({id, title, tags}) {
  return {title: title || id, note: tags.code.join(", "), tone: tags.severity[0]};
}

async function view({id, index, title, trip, tags}) {
  const record = await shelf.body(index), {findings, fields} = record;
  const names = Object.keys(fields), showField = name => fieldView(name, record, findings);
  const texts = names.filter(name => TEXT_FIELDS.includes(name)), programs = names.filter(isProgram);
  const others = names.filter(name => !texts.includes(name) && !programs.includes(name));
  const main = [texts.map(showField), findingsView(findings, () => record)];
  return [
    recordHeader(id, title || (trip ? tripOf(trip) : id), trip && pill(sizeOf(trip)), tags.text_status.map(status => pill(status))),
    texts.some(name => fields[name].length > LONG_TEXT) ? main.reverse() : main,
    programs.length > 0 && [heading(term("programs")), programs.map(showField)],
    others.length > 0 && foldout(say("The other fields", "其余字段"), () => others.map(showField)),
  ];
}

shelf.heads().then(heads => new Browser({
  rows: heads.map(rowOf), filters: [...FINDING_FILTERS, "to"], texts: () => shelf.texts(), describe, view,
}));

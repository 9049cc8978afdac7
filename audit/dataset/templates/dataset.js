// The page of a dataset: a row for each record, in all its languages, and one for anything else that has findings.

const sides = LANGUAGES.map((lang, number) => ({
  lang, records: new Shelf(`records-${number}`), places: new CityShelf(`places-${number}`),
}));
const findingsShelf = new Shelf("findings");

async function loadRows() {
  const [audited, ...listings] = await Promise.all([findingsShelf, ...sides.map(side => side.records)].map(shelf => shelf.heads()));
  const rows = new Map();

  function rowFor(id) {
    if (!rows.has(id)) rows.set(id, {id, tags: {}, versions: []});
    return rows.get(id);
  }

  listings.forEach((heads, number) => heads.forEach(([id, start, target, days, people, split, level, keys], position) => {
    const row = rowFor(id), trip = {start, target, days, people};
    if (!row.trip) Object.assign(row, {trip, tags: {...tripTags(trip), split: present([split]), level: present([level]), key: keys}});
    row.versions.push({side: sides[number], position, target, keys});
  }));
  audited.forEach(([id, parts, textStatuses], position) => {
    const row = rowFor(id);
    Object.assign(row, {parts, findingsAt: position});
    Object.assign(row.tags, findingTags(parts), {text_status: textStatuses});
  });
  return [...rows.values()];
}

async function searchTexts(rows) {
  const [findings, ...texts] = await Promise.all([findingsShelf, ...sides.map(side => side.records)].map(shelf => shelf.texts()));
  return rows.map(({versions, findingsAt}) =>
    [findings[findingsAt], ...versions.map(({side, position}) => texts[sides.indexOf(side)][position])].join("\n"));
}

function describe({id, trip, tags}) {
  const tone = tags.severity?.[0];
  if (!trip) return {title: id, note: tags.code.join(", "), tone};
  return {title: tripOf(trip), note: [sizeOf(trip), ...tags.level.map(nameOf)].join(" · "), tone};
}

// A record in one language, with its fields named as findings name them.
async function opened({side, position, target, keys}) {
  const body = await side.records.body(position);
  const numbered = (name, items) => items.map((item, index) => [`${name}[${index}]`, item]);
  const fields = Object.fromEntries([
    ["nature_language", body.text], ...numbered("hard_logic_py", body.programs), ...numbered("hard_logic_nl", body.sentences),
  ]);
  return {...body, lang: side.lang, keys, fields, source: {}, places: await side.places.of(target)};
}

async function view({id, trip, tags, versions, findingsAt}) {
  const findings = findingsAt === undefined ? [] : await findingsShelf.body(findingsAt);
  const records = await Promise.all(versions.map(opened));
  const recordOf = finding => records.find(record => record.lang === finding.lang) ?? {fields: {}, source: {}};
  if (!trip) return [recordHeader(id, id), findingsView(findings, recordOf)];
  const record = records.find(each => each.lang === pageLanguage()) ?? records[0];
  const spansOf = lang => spansIn("nature_language", findings.filter(finding => finding.lang === lang));
  return [
    recordHeader(id, tripOf(trip), [sizeOf(trip), ...tags.split, ...tags.level].map(fact => pill(fact)), blindPill(record.blind)),
    sideBySide(records.map(({text, lang}) => ({text, lang, spans: spansOf(lang)}))),
    record.goal && goalView(record.goal),
    findingsView(findings, recordOf),
    recordView(record),
  ];
}

function blindPill([passes, plans]) {
  return plans > 0 && el("span", {className: "pill muted"}, term("blind_passes"), ` ${passes}/${plans}`);
}

function goalView([wish, ...scale]) {
  const [typical, best] = scale.map(score => score === null ? "?" : figure(score));
  const scores = say(`typical ${typical}, best found ${best}`, `典型值 ${typical}，已找到的最好值 ${best}`);
  return el("p", {className: "goal"}, pill("preference"), " ", wish, " ", el("span", {className: "muted"}, `(${scores})`));
}

function recordView({seed: seedRows, sentences, programs, counters, keys, places, lang}) {
  const seed = seedRows?.map(day => stopsOf(day, places));

  function requirement(sentence, index) {
    const proof = () => [
      el("pre", {}, programs[index]),
      counters[index] ? counterView(seed, counters[index], programs[index], places) : aside(say("No counter-plan.", "没有反例行程。")),
    ];
    return foldout([el("code", {}, keys[index]), el("span", {lang}, marked(sentence))], proof, {className: "requirement"});
  }

  return [
    heading(term("seed_plan"), " · ", seed ? money(totalCost(seed)) : say("cannot be read", "无法读取")),
    seed && planView(seed, places),
    heading(say("Requirements: open one for its program and its counter-plan", "各项要求：点开可查看程序和反例行程")),
    sentences.map(requirement),
  ];
}

loadRows().then(rows => {
  let texts;
  const filters = ["from", "to", "days", "people", "split", "level", "key", ...FINDING_FILTERS];
  return new Browser({rows, filters, texts: () => texts ??= searchTexts(rows), describe, view});
});

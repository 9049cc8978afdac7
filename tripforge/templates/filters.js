// Choosing rows by their tags and by a search. A row's `tags` hold a list of values for each filter.
// It may also have `parts`, such as its findings, each with one value for some filters. Those must meet in one part.

// Words, or phrases in quotes, which keep their spaces.
function searchWords(search) {
  return [...search.toLowerCase().matchAll(/"([^"]+)"|\S+/g)].map(match => match[1] ?? match[0]);
}

const tagsOf = (row, filter) => Object.hasOwn(row.tags, filter) ? row.tags[filter] : [];
const spellingsOf = value => [value, ...namesOf(value)].map(name => name.toLowerCase());

// A row answers to its id, and to the ids of the records that it is about.
const answersTo = (row, word) => [row.id, ...row.about ?? []].some(id => id.toLowerCase() === word);

function wordTest(word, rows, texts) {
  if (rows.some(row => answersTo(row, word))) return row => answersTo(row, word);  // `2` is task 2, not every 2
  const [, filter, wanted] = word.match(/^(\w+):(.+)$/) ?? [];
  if (filter && rows.some(row => tagsOf(row, filter).length)) {
    return row => tagsOf(row, filter).some(value => spellingsOf(value).includes(wanted));
  }
  return row => {
    row.haystack ??= [row.id, texts[row.index], ...Object.values(row.tags).flat().flatMap(namesOf)].join("\n").toLowerCase();
    return row.haystack.includes(word);
  };
}

async function searched(rows, search, loadTexts) {
  const whole = search.trim().toLowerCase();
  if (!whole) return rows;
  if (rows.some(row => answersTo(row, whole))) return rows.filter(row => answersTo(row, whole));
  const texts = await loadTexts(), tests = searchWords(search).map(word => wordTest(word, rows, texts));
  return rows.filter(row => tests.every(test => test(row)));
}

function chosenValues(filters) {
  return filters.map(filter => [filter, address.get(filter)]).filter(([, value]) => value);
}

function matchingParts(row, chosen) {
  const matches = part => chosen.every(([filter, value]) => valuesOf(row, part, filter).includes(value));
  return (row.parts ?? [{}]).filter(matches);
}

const valuesOf = (row, part, filter) => Object.hasOwn(part, filter) ? [part[filter]] : tagsOf(row, filter);

function filtered(rows, filters) {
  const chosen = chosenValues(filters);
  return chosen.length ? rows.filter(row => matchingParts(row, chosen).length) : rows;
}

function tagCounts(rows, filter, otherFilters) {
  const counts = new Map(), chosen = chosenValues(otherFilters);
  for (const row of rows) {
    const values = new Set(matchingParts(row, chosen).flatMap(part => valuesOf(row, part, filter)));
    for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return counts;
}

// A menu of one filter's values, each with the number of rows that choosing it would leave.
function fillMenu(menu, rows, filters) {
  const filter = menu.name, chosen = address.get(filter);
  const counts = tagCounts(rows, filter, filters.filter(other => other !== filter));
  if (chosen && !counts.has(chosen)) counts.set(chosen, 0);
  const values = [...counts.keys()].sort(new Intl.Collator("en", {numeric: true}).compare);
  menu.replaceChildren(
    el("option", {value: ""}, nameOf(filter)),
    ...values.map(value => el("option", {value}, `${nameOf(value)} (${figure(counts.get(value))})`)));
  menu.value = chosen;
  menu.ariaLabel = nameOf(filter);
  menu.hidden = !counts.size;
  menu.classList.toggle("chosen", Boolean(chosen));
}

// A link to the rows that some filters choose, or to one record.
function linkTo(values, content, className = "") {
  return el("a", {href: address.only(values), className: `filters ${className}`}, content);
}

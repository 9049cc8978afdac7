// The page's vocabulary: each term's name and meaning, as [English, Chinese].

const TERMS = new Map(Object.entries(JSON.parse(byId("terms").textContent)));

const namesOf = key => TERMS.get(key)?.name ?? [key, key];
const nameOf = key => say(...namesOf(key));

function meaningOf(key) {
  const meaning = TERMS.get(key)?.meaning;
  return meaning ? say(...meaning) : "";
}

// A term that explains itself when it is pointed at, tapped or focused.
function term(key, className = "") {
  const meaning = meaningOf(key);
  if (!meaning) return el("span", {className}, nameOf(key));
  return el("span", {className: `term ${className}`, tabIndex: 0, dataset: {meaning}}, nameOf(key));
}

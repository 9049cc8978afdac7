// The page of some runs: a row for each task of each run.

const shelf = new Shelf("tasks"), cities = new CityShelf("places");
const TONES = {passed: "good", loophole: "warning", failed: "error", no_usable_plan: "error"};

function rowOf([run, task, trip, outcome, level, key, blamed, fault]) {
  const tags = {...tripTags(trip), run: [run], outcome: [outcome], level: present([level]), key, blamed, fault};
  return {id: `${run}/${task}`, about: [task], run, task, trip, outcome, tags};
}

function describe({run, task, outcome}) {
  return {title: task, note: `${nameOf(outcome)} · ${run}`, tone: TONES[outcome]};
}

function faultList(title, faults = {}) {
  const items = Object.entries(faults).map(([code, message]) => el("li", {}, el("code", {}, code), " ", marked(message)));
  return items.length > 0 && [heading(title), el("ul", {className: "faults"}, items)];
}

function requirementView({key, holds, words, program}, suspects = []) {
  let verdict = pill(holds ? "met" : "broken", holds ? "good" : "error");
  if (holds === null) verdict = suspects.includes(key) ? pill("suspected", "warning") : pill("not_judged");
  const summary = [verdict, " ", el("code", {}, key), " ", words];
  if (!program) return el("p", {}, summary);
  return foldout(summary, () => el("pre", {}, program), {className: "requirement"});
}

function preferenceView([wish, place]) {
  return el("p", {}, pill("preference"), " ", wish, " ", place !== null && [term("preference_place"), ` ${place.toFixed(2)}`]);
}

async function view({id, index, task, trip, outcome, tags}) {
  const result = await shelf.body(index);
  const places = result.plan && await cities.of(trip.target), plan = result.plan?.map(day => stopsOf(day, places));
  return [
    recordHeader(id, tripOf(trip), pill(outcome, TONES[outcome]), [sizeOf(trip), ...tags.level].map(fact => pill(fact))),
    faultList(say("Why it failed", "失败原因"), result.faults),
    faultList(term("loopholes"), result.loopholes),
    sideBySide([{text: result.text}]),
    result.preference && preferenceView(result.preference),
    plan && [heading(say("The agent's plan", "智能体的行程")), planView(plan, places)],
    result.requirements.length > 0 && heading(say("Requirements", "各项要求")),
    result.requirements.map(requirement => requirementView(requirement, result.suspects)),
    el("p", {}, linkTo({q: task}, say("This task in every run", "查看各次运行中的这项任务"))),
  ];
}

shelf.heads().then(heads => new Browser({
  rows: heads.map(rowOf), filters: ["run", "outcome", "blamed", "fault", "key", "level", "days", "to"],
  texts: () => shelf.texts(), describe, view,
}));

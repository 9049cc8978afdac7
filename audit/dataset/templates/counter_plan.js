// A counter-plan: why it fails its requirement, and what it changes in the seed plan.

const twinOf = (stop, stops) => stops.find(other => other.type === stop.type && other.place === stop.place);
const stopName = stop => `${planWord(stop.type)} ${placeOf(stop)}`;

function differences(old, stop) {
  if (!old) return [say(`adds ${stopName(stop)} at ${stop.start}`, `${stop.start} 增加${stopName(stop)}`)];
  const facts = [
    [say("time", "时间"), timeOf],
    [say("journey", "交通"), journeyOf],
    [say("rooms", "房间数"), each => each.rooms],
    [say("cost", "费用"), each => money(each.cost)],
    [say("fare", "车费"), each => money(each.fare)],
  ];
  const changed = facts.filter(([, of]) => of(old) !== of(stop)).map(([name, of]) => `${name} ${of(old)} → ${of(stop)}`);
  return changed.length ? [`${stop.place}: ${changed.join(", ")}`] : [];
}

// The values that the program reached on this plan, beside the test that it ends with.
function whyView(reason, program) {
  if (!reason) return null;
  const lastTest = program.trimEnd().split("\n").at(-1).match(/^result\s*=\s*(.+)/)?.[1];
  return el("p", {className: "why"},
    el("b", {}, say("Why it fails: ", "不满足的原因：")), el("code", {}, reason.replace(/^result is False;? /, "")),
    lastTest && [say(", but the program needs ", "，而程序要求 "), el("code", {}, lastTest)]);
}

// A day that is as in the seed plan has no rows.
function counterView(seed, [rows, reason], program, places) {
  const counter = rows.map((stops, day) => stops ? stopsOf(stops, places) : seed[day]);
  const changes = [], tracks = [];
  counter.forEach((stops, day) => {
    const before = seed[day] ?? [];
    if (stops === before) return;
    const changesTo = stop => differences(twinOf(stop, before), stop);
    const dropped = before.filter(stop => !twinOf(stop, stops));
    const lines = [...dropped.map(stop => say("drops ", "去掉") + stopName(stop)), ...stops.flatMap(changesTo)];
    if (lines.length) changes.push(el("li", {}, el("b", {}, `${dayName(day)} `), lines.join("; ")));
    tracks.push(
      {label: dayName(day), day, stops: before, offMap: true, classOf: stop => dropped.includes(stop) ? "changed" : "same"},
      {label: say("↳ now", "↳ 变为"), day, stops, classOf: stop => changesTo(stop).length ? "changed" : "same"});
  });
  return el("div", {className: "counter"},
    heading(term("counter_plan"), ` · ${money(totalCost(counter))}`),
    whyView(reason, program), el("ul", {className: "changes"}, changes), timelineAndMap(tracks, places));
}

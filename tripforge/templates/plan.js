// A plan, as `plan_rows` in plan_views.py gives it: a timeline, with a map beside it and a table of its stops.

const MINUTES_A_DAY = 1440;
const SORT_OF_STOP = new Map([
  ["attraction", "visit"], ["accommodation", "stay"], ["train", "service"], ["airplane", "service"],
]);

const sortOf = stop => SORT_OF_STOP.get(stop.type) ?? "meal";
const planWord = word => TERMS.has(`plan:${word}`) ? nameOf(`plan:${word}`) : word;
const money = amount => `¥${figure(Math.round(amount))}`;
const minutes = clock => String(clock).split(":").reduce((hours, rest) => hours * 60 + Number(rest), 0);
const dayName = index => say(`Day ${index + 1}`, `第 ${index + 1} 天`);
const totalCost = days => days.flat().reduce((sum, stop) => sum + stop.cost + stop.fare, 0);
const timeOf = stop => `${stop.start}–${stop.end}`;

function journeyOf(stop) {
  if (!stop.mode) return say("none", "无");
  return planWord(stop.mode) + (stop.cars ? ` ×${stop.cars}` : "");
}

// `places` are the destination's, from a `CityShelf`.
function stopsOf(rows, places) {
  return rows.map(([type, place, start, end, cost, rooms, journey, ends]) => {
    const [mode, leaves, arrives, fare = 0, cars] = journey ?? [];
    const [latitude, longitude, label] = (ends ?? [place]).map(name => places?.get(name)).find(Boolean) ?? [];
    const position = latitude === undefined ? null : [latitude, longitude];
    return {type, place, start, end, cost, rooms, mode, leaves, arrives, fare, cars, position, label};
  });
}

function planView(days, places) {
  const tracks = days.map((stops, day) => ({label: dayName(day), day, stops}));
  return [timelineAndMap(tracks, places), foldout(say("Every stop", "全部行程"), () => stopTable(days), {className: "stops"})];
}

// A track is {label, day, stops}. It may have `classOf(stop)`, and `offMap` if the map is not to draw it.
// Without `places` there is no map.
function timelineAndMap(tracks, places) {
  const legend = el("div", {className: "legend"},
    ["visit", "meal", "stay", "service"].map(sort => el("span", {className: sort}, planWord(sort))));
  return el("div", {className: "plan"},
    el("div", {}, timeline(tracks), legend), places && planMap(tracks.filter(track => !track.offMap), places));
}

function timeline(tracks) {
  const starts = tracks.flatMap(track => track.stops.map(stop => minutes(stop.leaves ?? stop.start)));
  const from = starts.some(start => start < 360) ? 0 : 360, length = MINUTES_A_DAY - from;
  const share = time => `${100 * time / length}%`;

  function block(start, end, properties, text) {
    const first = minutes(start), isOvernight = minutes(end) < first;
    const last = isOvernight ? MINUTES_A_DAY : Math.min(minutes(end), MINUTES_A_DAY);
    const style = `left:${share(Math.min(first, MINUTES_A_DAY) - from)};width:${share(last - first)}`;
    return el("span", {...properties, style}, text);
  }

  function blocks(stop, classOf) {
    const title = `${timeOf(stop)} ${planWord(stop.type)}: ${stop.place}, ${money(stop.cost)}`;
    return [
      stop.mode && block(stop.leaves, stop.arrives, {className: "journey", title: journeyOf(stop)}),
      block(stop.start, stop.end, {className: `${sortOf(stop)} ${classOf?.(stop) ?? ""}`, title}, stop.place),
    ];
  }

  const ticks = Array.from({length: length / 180}, (_, step) => from + 180 * step);
  return el("div", {className: "timeline"},
    el("div", {className: "axis"}, ticks.map(time => el("span", {style: `left:${share(time - from)}`}, time / 60))),
    tracks.map(({label, day, stops, classOf}) =>
      el("div", {className: "track", dataset: {label}, style: dayColour(day)}, stops.map(stop => blocks(stop, classOf)))));
}

function stopTable(days) {
  const headings = say(["Day", "Time", "Type", "Place", "Cost", "Journey there"], ["天", "时间", "类型", "地点", "费用", "前往方式"]);
  return table(headings, days.flatMap((stops, day) => stops.map(stop => [
    day + 1, timeOf(stop), planWord(stop.type), placeOf(stop), money(stop.cost),
    stop.mode && `${journeyOf(stop)}, ${money(stop.fare)}`,
  ])));
}

function placeOf(stop) {
  return stop.label ? `${stop.place} (${stop.label})` : stop.place;
}

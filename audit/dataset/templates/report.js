"use strict";
// Data reaches the page only as text nodes and DOM properties, never as markup.
const LISTED = 100, FINDINGS_SHOWN = 200;
const CLASS_OF = new Map([
  ["attraction", "visit"], ["accommodation", "stay"], ["train", "service"], ["airplane", "service"],
]);
const byId = id => document.getElementById(id);
const sides = [...document.querySelectorAll(".side")].map(side => ({
  lang: side.lang, heads: side.querySelectorAll(".heads"), bodies: side.querySelectorAll(".bodies"), byUid: new Map(),
}));
const state = {found: [], uid: null, side: 0, findings: [], loaded: false};

function el(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(child => child || child === 0));
  return node;
}

function unpack(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const counted = (count, one, several = one + "s") => `${count.toLocaleString("en")} ${count === 1 ? one : several}`;
const money = amount => `¥${Math.round(amount).toLocaleString("en")}`;
const minutes = clock => String(clock).split(":").reduce((hours, rest) => hours * 60 + +rest, 0);
const tripOf = head => `${head.start} → ${head.target}`;
const sizeOf = head => `${counted(head.days, "day")} · ${counted(head.people, "person", "people")}`;

// The list and its search

async function loadHeads(side, batch) {
  const rows = await unpack(side.heads[batch].textContent);
  rows.forEach(([uid, start, target, days, people, split, level, blind, keys, text], row) => {
    const tags = [`from:${start}`, `to:${target}`, `days:${days}`, `people:${people}`, `split:${split}`,
      `level:${level}`, ...keys.map(key => `key:${key}`)];
    const haystack = `${uid} ${text} ${tags.join(" ")} `.toLowerCase();
    side.byUid.set(uid, {uid, start, target, days, people, split, level, blind, keys, text, haystack, side, batch, row});
  });
}

function search() {
  // A field's value must match whole: `days:1` is not `days:12`.
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean)
    .map(word => /^(from|to|days|people|split|level|key):./.test(word) ? ` ${word} ` : word);
  const has = (uid, word) => sides.some(side => side.byUid.get(uid)?.haystack.includes(word));
  state.found = [...sides[0].byUid.values()].filter(head => words.every(word => has(head.uid, word)));
  byId("shown").textContent = counted(state.found.length, "record") + (state.loaded ? "" : ", loading…");
  byId("list").replaceChildren();
  listMore();
  select(state.found.some(head => head.uid === state.uid) ? state.uid : state.found[0]?.uid);
}

function listMore() {
  const list = byId("list"), from = list.childElementCount;
  list.append(...state.found.slice(from, from + LISTED).map(head => el("button",
    {value: head.uid, title: head.uid, onclick: () => select(head.uid)},
    tripOf(head), el("small", {}, [sizeOf(head), head.level].filter(Boolean).join(" · ")))));
}

async function select(uid) {
  state.uid = uid;
  for (const button of byId("list").children) button.ariaCurrent = button.value === uid;
  const heads = sides.map(side => side.byUid.get(uid)).filter(Boolean);
  if (!heads.length) return byId("record").replaceChildren(el("p", {className: "muted"}, "No record matches."));
  const side = state.side, head = sides[side].byUid.get(uid) ?? heads[0];
  const body = (await unpack(head.side.bodies[head.batch].textContent))[head.row];
  if (state.uid === uid && state.side === side) byId("record").replaceChildren(recordView(head, heads, body));
}

// One record

function stopOf([type, place, start, end, cost, rooms, journey]) {
  const [mode, leaves, arrives, fare = 0, cars] = journey ?? [];
  return {type, place, start, end, cost, rooms, mode, leaves, arrives, fare, cars};
}

function recordView(head, heads, [entries, programs, seedRows, counters]) {
  const seed = seedRows?.map(day => day.map(stopOf));
  const [passes, blind] = head.blind;
  const language = el("select", {ariaLabel: "Language", onchange() { state.side = this.selectedIndex; select(head.uid); }},
    sides.map(side => el("option", {selected: side === head.side}, side.lang === "zh" ? "中文" : "English")));
  const findings = state.findings.filter(row => row[3] === head.uid);
  return el("div", {},
    el("div", {className: "toolbar"},
      el("h2", {}, tripOf(head)),
      [sizeOf(head), head.split !== "full" && head.split, head.level,
        blind && `${passes} of ${blind} blind plans pass`].filter(Boolean)
        .map(fact => el("span", {className: "pill muted"}, fact)),
      el("code", {className: "muted"}, head.uid), sides.length > 1 && language),
    findings.length > 0 && el("table", {className: "stops"}, findings.map(findingRow)),
    el("div", {className: "texts"}, heads.map(each => el("p", {lang: each.side.lang}, each.text))),
    el("h3", {}, seed ? `Seed plan · ${money(totalCost(seed))}` : "No readable seed plan"),
    seed ? [timeline(seed.map((stops, day) => [`Day ${day + 1}`, stops])), stopTable(seed)] : [],
    el("h3", {}, "Requirements: open one for its program and its counter-plan"),
    entries.map((entry, index) => {
      const summary = el("summary", {}, el("code", {}, head.keys[index]), entry);
      const counter = counters[index]?.map((day, number) => day ? day.map(stopOf) : seed[number]);
      const details = el("details", {className: "requirement", lang: head.side.lang}, summary);
      details.addEventListener("toggle", () => details.append(
        el("pre", {}, programs[index]),
        counter ? counterView(seed, counter) : el("p", {className: "muted"}, "No counter-plan.")), {once: true});
      return details;
    }));
}

const totalCost = days => days.flat().reduce((sum, stop) => sum + stop.cost + stop.fare, 0);
const journeyOf = stop => stop.mode ? stop.mode + (stop.cars ? ` ×${stop.cars}` : "") : "none";

// Tracks are [label, stops], with an optional function that gives each stop one more class.
function timeline(tracks) {
  const starts = tracks.flatMap(([, stops]) => stops.map(stop => minutes(stop.leaves ?? stop.start)));
  const from = Math.min(6, ...starts.map(start => Math.floor(start / 120) * 2).filter(hour => hour >= 0)) * 60;
  const share = time => `${100 * Math.min(time, 1440 - from) / (1440 - from)}%`;
  function block(start, end, properties, text) {
    const node = el("span", properties, text), first = minutes(start);
    const last = minutes(end) < first ? 1440 : Math.min(minutes(end), 1440);  // an overnight service
    Object.assign(node.style, {left: share(first - from), width: share(last - first)});
    return node;
  }
  const hours = Array.from({length: (1440 - from) / 120}, (_, step) => from + 120 * step);
  return el("div", {className: "timeline"},
    el("div", {className: "axis"}, hours.map(time => el("span", {style: `left:${share(time - from)}`}, `${time / 60}:00`))),
    tracks.map(([label, stops, mark]) => {
      const track = el("div", {className: "track"}, stops.flatMap(stop => [
        stop.mode && block(stop.leaves, stop.arrives, {className: "journey", title: journeyOf(stop)}),
        block(stop.start, stop.end, {
          className: `${CLASS_OF.get(stop.type) ?? "meal"} ${mark?.(stop) ?? ""}`,
          title: `${stop.start}–${stop.end} ${stop.type}: ${stop.place}, ${money(stop.cost)}`,
        }, stop.place)]));
      track.dataset.label = label;
      return track;
    }));
}

function stopTable(days) {
  const row = (tag, cells) => el("tr", {}, cells.map(cell => el(tag, {}, cell)));
  return el("details", {className: "stops"},
    el("summary", {className: "legend"}, el("b", {}, "Every stop "),
      ["visit", "meal", "stay", "service"].map(name => el("span", {className: name}, name))),
    el("table", {}, row("th", ["Day", "Time", "Type", "Place", "Cost", "Journey there"]),
      days.flatMap((stops, day) => stops.map(stop => row("td", [day + 1, `${stop.start}–${stop.end}`, stop.type,
        stop.place, money(stop.cost), stop.mode ? `${journeyOf(stop)}, ${money(stop.fare)}` : ""])))));
}

// What a counter-plan changes

const twinOf = (stop, stops) => stops.find(other => other.type === stop.type && other.place === stop.place);

function differences(old, stop) {
  if (!old) return [`adds ${stop.type} ${stop.place} at ${stop.start}`];
  const facts = [["time", each => `${each.start}–${each.end}`], ["journey", journeyOf], ["rooms", each => each.rooms],
    ["cost", each => money(each.cost)], ["fare", each => money(each.fare)]];
  const changed = facts.filter(([, of]) => of(old) !== of(stop)).map(([name, of]) => `${name} ${of(old)} → ${of(stop)}`);
  return changed.length ? [`${stop.place}: ${changed.join(", ")}`] : [];
}

function counterView(seed, counter) {
  const changes = [], tracks = [];
  counter.forEach((stops, day) => {
    const before = seed[day] ?? [];
    if (stops === before) return;
    const changesTo = stop => differences(twinOf(stop, before), stop);
    const dropped = before.filter(stop => !twinOf(stop, stops));
    const lines = [...dropped.map(stop => `drops ${stop.type} ${stop.place}`), ...stops.flatMap(changesTo)];
    if (lines.length) changes.push(el("li", {}, el("b", {}, `Day ${day + 1} `), lines.join("; ")));
    tracks.push([`Day ${day + 1}`, before, stop => dropped.includes(stop) ? "changed" : "same"],
      ["↳ becomes", stops, stop => changesTo(stop).length ? "changed" : "same"]);
  });
  return el("div", {className: "counter"},
    el("h3", {}, `Counter-plan · ${money(totalCost(counter))}`), timeline(tracks), el("ul", {className: "changes"}, changes));
}

// Findings

function findingRow([severity, code, lang, uid, field, message]) {
  const link = el("a", {href: "#records", onclick: () => searchFor(uid)}, uid);
  return el("tr", {}, el("td", {className: severity}, severity),
    [el("code", {}, code), lang, sides[0].byUid.has(uid) ? link : uid, field, message].map(cell => el("td", {}, cell)));
}

function showFindings(code) {
  const rows = state.findings.filter(row => !code || row[1] === code), more = rows.length - FINDINGS_SHOWN;
  const rest = el("tr", {}, el("td", {colSpan: 6, className: "muted"}, `${more} more are in audit/findings.jsonl.`));
  byId("findings").replaceChildren(...rows.slice(0, FINDINGS_SHOWN).map(findingRow), ...more > 0 ? [rest] : []);
}

function searchFor(words) {
  byId("search").value = words;
  search();
  byId("records").scrollIntoView();
}

async function start() {
  byId("search").oninput = search;
  byId("list").onscroll = ({target}) => target.scrollTop + 2 * target.clientHeight > target.scrollHeight && listMore();
  for (const bar of document.querySelectorAll("[data-search]")) bar.onclick = () => searchFor(bar.dataset.search);
  for (const pill of document.querySelectorAll("[data-code]")) pill.onclick = () => showFindings(pill.dataset.code);
  state.findings = await unpack(byId("findings").dataset.packed);
  const batches = Math.max(...sides.map(side => side.heads.length));
  for (let batch = 0; batch < batches; batch++) {
    await Promise.all(sides.filter(side => batch < side.heads.length).map(side => loadHeads(side, batch)));
    if (batch === 0 && batches > 1) search();
  }
  state.loaded = true;
  search();
  showFindings();
}
start();

// The parts that every page's open record is made of.

const pill = (key, tone = "muted") => term(key, `pill ${tone}`);
const heading = (...content) => el("h3", {}, content);
const aside = words => el("p", {className: "muted"}, words);
const tripOf = trip => `${nameOf(trip.start)} → ${nameOf(trip.target)}`;

function sizeOf({days, people}) {
  return say(`${counted(days, "day")} · ${counted(people, "person", "people")}`, `${days} 天 · ${people} 人`);
}

function tripTags(trip) {
  return trip ? {from: [trip.start], to: [trip.target], days: [`${trip.days}`], people: [`${trip.people}`]} : {};
}

// The id is a link to this record alone.
function recordHeader(id, title, ...facts) {
  return el("div", {className: "toolbar"}, el("h2", {}, marked(title)), facts,
    linkTo({record: id}, id === title ? say("link", "链接") : el("code", {}, id), "own-address"));
}

// Each version is {label, text, spans, lang}. They stand side by side where there is room.
function sideBySide(versions, tag = "p") {
  return el("div", {className: "texts"}, present(versions).map(({label, text, spans, lang = ""}) =>
    el("div", {}, label && el("small", {className: "muted"}, label), el(tag, {lang}, marked(text, spans)))));
}

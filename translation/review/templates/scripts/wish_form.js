// The form for a wish or the trip. A wish is a sentence with a control in each blank.
// Each control is {node, value}, where `value()` gives what is filled in.

const CATEGORIES = {
  budget: ["Budget", "预算"], transport: ["Transport", "交通"], hotel: ["Hotel", "住宿"], accommodation: ["Hotel", "住宿"],
  attraction: ["Sights", "景点"], restaurant: ["Meals", "餐饮"], food: ["Meals", "餐饮"], logic: ["Combinations", "组合条件"],
};
const BLANK = /\{(\w+)[^}]*\}/g;
const INPUT_TYPES = {integer: "number", number: "number", clock: "time"};

let filling = null;  // {shown, id, step(), isTouched}

function inputControl(field, value = "") {
  const node = el("input", {type: INPUT_TYPES[field.type] ?? "text", value, ariaLabel: field.name, name: field.name});
  if (node.type === "number") Object.assign(node, {min: field.least, step: field.type === "integer" ? 1 : "any"});
  if (field.type === "listed") node.setAttribute("list", `list-${field.of}`);
  return {node, value: () => node.value};
}

function selectControl(name, choices, chosen) {
  const options = choices.map(([value, words]) => el("option", {value, selected: value === String(chosen)}, words));
  const node = el("select", {ariaLabel: name, name}, options);
  return {node, value: () => node.value};
}

function checkboxesControl(choices, chosen = []) {
  const boxes = choices.map(([value]) => el("input", {type: "checkbox", value, checked: chosen.includes(value)}));
  const node = el("span", {}, boxes.map((box, index) => el("label", {className: "option"}, box, choices[index][1])));
  return {node, value: () => boxes.filter(box => box.checked).map(box => box.value)};
}

function listControl(field, values) {
  const items = (values?.length ? values : [""]).map(value => inputControl(field, value));
  const more = smallButton("+", () => {
    items.push(inputControl(field));
    more.before(items.at(-1).node);
    items.at(-1).node.focus();
  });
  more.ariaLabel = say("One more", "再加一个");
  return {node: el("span", {}, items.map(item => item.node), more), value: () => items.map(item => item.value()).filter(Boolean)};
}

function fieldControl(kinds, field, value) {
  if (field.type === "wish") {
    const inner = wishControl(kinds.filter(kind => kind.fields.every(({type}) => type !== "wish")), value);
    return {node: el("fieldset", {}, inner.node), value: inner.value};
  }
  if (field.type !== "choice") return field.several ? listControl(field, value) : inputControl(field, value);
  const choices = Object.entries(field.choices).map(([key, words]) => [key, words[pageLanguage()]]);
  return field.several ? checkboxesControl(choices, value) : selectControl(field.name, choices, value);
}

// A blank with no field is one that the sandbox answers, such as the name of the cheapest hotel.
function sentenceControl(kinds, kind, values) {
  const controls = new Map(kind.fields.map(field => [field.name, fieldControl(kinds, field, values[field.name])]));
  const unplaced = new Map(controls);
  const parts = kind.sentence[pageLanguage()].split(BLANK).map((part, index) => {
    if (index % 2 === 0) return part;
    return unplaced.delete(part) ? controls.get(part).node : "…";
  });
  const node = el("div", {className: "sentence"}, parts, [...unplaced.values()].map(control => control.node));
  return {node, value: () => Object.fromEntries([...controls].map(([name, control]) => [name, control.value()]))};
}

function kindOptions(kinds, search, chosen) {
  const wording = kind => kind.sentence[pageLanguage()].replace(BLANK, "…");
  const matching = kinds.filter(kind => kind.key === chosen || wording(kind).toLowerCase().includes(search.trim().toLowerCase()));
  const groups = Map.groupBy(matching, kind => CATEGORIES[kind.category] ? say(...CATEGORIES[kind.category]) : kind.category);
  return [el("option", {value: ""}, say("Choose…", "请选择……")), [...groups].map(([label, members]) =>
    el("optgroup", {label}, members.map(kind => el("option", {value: kind.key, selected: kind.key === chosen}, wording(kind)))))];
}

function wishControl(kinds, filled) {
  const select = el("select", {name: "kind"}, kindOptions(kinds, "", filled?.key)), place = el("div", {});
  const search = el("input", {type: "search", placeholder: say("Narrow the kinds, such as “hotel”", "筛选类型，如“酒店”")});
  let sentence = null;
  const draw = values => {
    const kind = kinds.find(({key}) => key === select.value);
    sentence = kind && sentenceControl(kinds, kind, values);
    place.replaceChildren(...present([sentence?.node]));
  };
  search.oninput = () => select.replaceChildren(...present(kindOptions(kinds, search.value, select.value)));
  select.oninput = () => draw({});
  draw(filled?.values ?? {});
  const node = el("div", {}, el("label", {}, say("Kind of wish", "需求类型"), search, select), place);
  return {node, value: () => ({key: select.value, values: sentence?.value() ?? {}})};
}

const previewStep = latest(async () => {
  if (!byId("wish-editor").open) return;
  const {shown, step} = filling, wanted = step();
  if (wanted.step === "put" && !wanted.key) return fill("wish-preview");
  try {
    const preview = await call("wish-preview", {uid: shown.uid, seen: shown.version, step: wanted, lang: pageLanguage()});
    fill("wish-preview", line("", preview.words), feasibilityLines(preview));
  } catch (error) {
    fill("wish-preview", line("muted", error.message));
  }
});

function showForm(title, parts, step) {
  filling = {shown: state.shown, id: newActionId(), step, isTouched: false};
  fill("wish-title", title);
  fill("wish-text", state.shown.draft.text);
  fill("wish-fields", parts);
  fill("wish-preview");
  showDialog("wish-editor");
  byId("wish-fields").querySelector("input, select").focus();
}

async function showWishForm({index = null, words = "", start = 0}) {
  const {form, filled} = await call("wish-form", {uid: state.shown.uid, index});
  const wish = wishControl(form.kinds, filled), quote = el("input", {name: "words", value: words});
  const lists = Object.entries(form.lists).map(([name, items]) =>
    el("datalist", {id: `list-${name}`}, items.map(value => el("option", {value}))));
  const quoteLabel = index === null
    ? say("Its words in the text, if it has any", "对应的原文词句（可不填）")
    : say("Other words of the text to mark for it, if any", "改为对应的其他原文词句（可不填）");
  showForm(index === null ? say("Add a wish", "添加需求") : say("Change the wish", "修改需求"),
    [wish.node, el("label", {}, quoteLabel, quote), lists],
    () => ({step: "put", index, ...wish.value(), words: quote.value, start}));
  byId("wish-fields").querySelector(".sentence :is(input, select)")?.focus();
}

async function showTripForm() {
  const {cities} = await call("wish-form", {uid: state.shown.uid});
  const {trip} = state.shown.draft, choices = cities.map(city => [city, city]);
  const count = (name, value) => inputControl({name, type: "integer", least: 1}, value);
  const controls = [
    [say("From", "出发地"), selectControl("start_city", choices, trip.start_city)],
    [say("To", "目的地"), selectControl("target_city", choices, trip.target_city)],
    [say("Days", "天数"), count("days", trip.days)],
    [say("People", "人数"), count("people_number", trip.people)],
  ];
  showForm(say("Change the trip", "修改行程"), controls.map(([words, control]) => el("label", {}, words, control.node)),
    () => ({step: "trip", values: Object.fromEntries(controls.map(([, control]) => [control.node.name, control.value()]))}));
}

guardDraft("wish-editor", () => filling.isTouched);
byId("wish-editor").oninput = () => {
  filling.isTouched = true;
  previewStep();
};
byId("wish-save").onclick = () => act(() => byId("wish-editor").open && takeStep(filling.shown, filling.step(), filling.id));

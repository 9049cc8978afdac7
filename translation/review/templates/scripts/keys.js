// The keys, the buttons that stand for them, and the start.

const queued = action => () => act(action);
// A key held down scrolls through the records no faster than they come.
const moving = action => event => event.repeat && waiting || act(action);

const KEYS = {
  ArrowDown: moving(() => step(1)),
  ArrowUp: moving(() => step(-1)),
  j: moving(() => step(1)),
  p: moving(() => step(-1)),
  "]": moving(() => stepKind(1)),
  "[": moving(() => stepKind(-1)),
  a: deliberate(accept),
  k: deliberate(keep),
  c: deliberate(confirmNextWish),
  u: deliberate(undoLast),
  A: queued(() => askAboutKind("accept")),
  K: queued(() => askAboutKind("keep")),
  e: queued(() => edit()),
  g: queued(showGlossary),
  h: queued(() => showHistory()),
  w: addWish,
  l: () => toggleList(),
  L: switchLanguage,
  n: () => byId("note").focus(),
  "/": () => byId("search").select(),
  "?": () => showDialog("keys"),
};

function keyInField(event) {
  if (!["Enter", "Escape"].includes(event.key)) return;
  event.target.blur();
  if (event.target.id === "note" && event.key === "Enter") act(load);  // which saves it
}

document.onkeydown = event => {
  if (event.isComposing) return;
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey, dialog = event.target.closest("dialog") ?? openDialog();
  if (dialog && hasModifier && event.key === "Enter") dialog.querySelector("#save, #wish-save")?.click();
  if (dialog?.open || hasModifier) return;
  if (!dialog && event.target.matches("input, select")) return keyInField(event);
  if (!Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key](event);
};

for (const button of document.querySelectorAll("[data-key]")) button.onclick = KEYS[button.dataset.key];
for (const button of document.querySelectorAll("[data-close]")) {
  const dialog = button.closest("dialog");
  button.onclick = () => dialog.leave ? dialog.leave() : dialog.close();
}
addEventListener("beforeunload", event => {
  if (byId("note").value.trim() || draftGuards.some(hasDraft => hasDraft())) event.preventDefault();
});

if (![...address.all().keys()].some(name => name !== "lang")) history.replaceState(null, "", address.with(setup.filter));
act(load);

// Talking to the server, one action after another.

const setup = JSON.parse(byId("setup").textContent);
const state = {list: null, shown: null};

const randomName = () => crypto.randomUUID().replaceAll("-", "").slice(0, 12);
// Each id begins with the tab's name, which outlasts a reload. That is how Undo finds this tab's last action.
const tab = sessionStorage.tab ??= randomName();
const newActionId = () => `${tab}-${randomName()}`;

async function call(name, body) {
  const response = await fetch(`/api/${name}`, {method: "POST", body: JSON.stringify(body)}).catch(() => {
    throw new Error(say("The review server has stopped. Nothing more is saved until it runs again.",
      "审核服务已停止。重新启动之前，任何操作都不会保存。"));
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

const openDialog = () => [...document.querySelectorAll("dialog[open]")].at(-1);

function showDialog(id) {
  byId(id).querySelector(".problem")?.replaceChildren();
  if (!byId(id).open) byId(id).showModal();
}

function toast(message, failed = false) {
  Object.assign(byId("toast"), {textContent: message, className: failed ? "failed" : ""});
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => fill("toast"), failed ? 8000 : 2500);
}

// A dialog has its own line for this, above its buttons.
function showProblem(message) {
  const line = openDialog()?.querySelector(".problem");
  if (line) line.textContent = message;
  else toast(message, true);
}

let queue = Promise.resolve();
let waiting = 0;

function act(action) {
  document.body.ariaBusy = Boolean(++waiting);
  queue = queue.then(action)
    .catch(error => showProblem(error.message))
    .then(() => document.body.ariaBusy = Boolean(--waiting));
}

// For typing: of several keystrokes that wait, only the last needs an answer.
function latest(action) {
  let newest = 0;
  return () => {
    const turn = ++newest;
    act(() => turn === newest && action());
  };
}

// A handler for a click or key that decides something. Nobody has seen what the first half of a double click brings
// up, nor what is still on its way, so those decide nothing.
const DOUBLE_CLICK = {milliseconds: 400, pixels: 8};
let lastClick = null;

function isSecondClick(event) {
  if (event.type !== "click" || event.detail === 0) return false;  // a key
  const first = lastClick;
  lastClick = event;
  if (event.detail > 1 || !first) return event.detail > 1;
  const distance = Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY);
  return event.timeStamp - first.timeStamp < DOUBLE_CLICK.milliseconds && distance < DOUBLE_CLICK.pixels;
}

function deliberate(action) {
  return event => {
    if (!isSecondClick(event) && !event.repeat && !waiting) act(action);
  };
}

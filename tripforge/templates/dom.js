// Building the page. Data reaches it only as text nodes and DOM properties, never as markup.

const byId = id => document.getElementById(id);

// Children may be nested lists. One that is false, null or undefined is left out.
function el(tag, properties, ...children) {
  const {dataset, ...rest} = properties;
  const node = Object.assign(document.createElement(tag), rest);
  Object.assign(node.dataset, dataset);
  node.append(...present(children));
  return node;
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...present(children));
  return node;
}

function present(children) {
  return children.flat(Infinity).filter(child => child || child === 0);
}

function table(headings, rows) {
  const row = (tag, cells) => el("tr", {}, cells.map(cell => el(tag, {}, cell)));
  return el("div", {className: "scrolls"},
    el("table", {}, el("thead", {}, row("th", headings)), el("tbody", {}, rows.map(cells => row("td", cells)))));
}

// A section that is built when it is first opened.
function foldout(summary, build, properties = {}) {
  const node = el("details", properties, el("summary", {}, summary));
  node.addEventListener("toggle", () => node.append(...present([build()])), {once: true});
  return node;
}

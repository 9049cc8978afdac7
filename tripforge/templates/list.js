// A list of any length. Only the rows in sight are drawn, and the keys move through all of them.

const ROW_HEIGHT = 52;  // as in browser.css

class RowList {
  rows = [];
  current = null;

  // `describe(row)` gives {title, note, tone}.
  constructor(node, describe) {
    Object.assign(this, {node, describe});
    node.onscroll = () => this.draw();
    node.onkeydown = event => this.move(event);
    new ResizeObserver(() => this.draw()).observe(node);
  }

  show(rows, current) {
    Object.assign(this, {rows, current});
    this.node.firstElementChild.style.height = `${rows.length * ROW_HEIGHT}px`;
    const top = Math.max(0, rows.indexOf(current)) * ROW_HEIGHT;
    const lowest = top + ROW_HEIGHT - this.node.clientHeight;
    this.node.scrollTop = Math.min(top, Math.max(this.node.scrollTop, lowest));
    this.draw();
  }

  draw() {
    const first = Math.floor(this.node.scrollTop / ROW_HEIGHT);
    const inSight = this.rows.slice(first, first + this.pageSize + 2);
    this.node.firstElementChild.replaceChildren(...inSight.map((row, offset) => this.option(row, first + offset)));
    this.node.setAttribute("aria-activedescendant", `row-${this.rows.indexOf(this.current)}`);
  }

  get pageSize() {
    return Math.floor(this.node.clientHeight / ROW_HEIGHT);
  }

  option(row, position) {
    const {title, note, tone = ""} = this.describe(row);
    return el("a", {
      id: `row-${position}`, href: address.with({record: row.id}), title: row.id, tabIndex: -1,
      role: "option", ariaSelected: row === this.current, ariaPosInSet: position + 1, ariaSetSize: this.rows.length,
      style: `top:${position * ROW_HEIGHT}px`, dataset: {tone}, onclick: () => this.node.focus({preventScroll: true}),
    }, el("span", {}, title), el("small", {}, note));
  }

  move(event) {
    const all = this.rows.length;
    const step = {ArrowDown: 1, ArrowUp: -1, PageDown: this.pageSize, PageUp: -this.pageSize, End: all, Home: -all}[event.key];
    if (!step || !all) return;
    event.preventDefault();
    const position = Math.min(all - 1, Math.max(0, this.rows.indexOf(this.current) + step));
    this.current = this.rows[position];
    address.set({record: this.current.id}, {replace: true});
  }
}

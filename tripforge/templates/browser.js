// The search, the filters, the list and the open record. All of them follow the address.

class Browser {
  #showing = 0;  // counts the updates, so that a slow one does not overwrite a later one

  // rows: each has an `id` and `tags`.  filters: the tags that get a menu.  texts(): each row's words to search.
  // describe(row): its line in the list.  view(row): the open record.
  constructor({rows, filters, texts, describe, view}) {
    Object.assign(this, {rows, filters, texts, view});
    rows.forEach((row, index) => { row.index ??= index; });
    this.list = new RowList(byId("list"), describe);
    this.menus = filters.map(name => el("select", {
      name, onchange: event => address.set({[name]: event.target.value, record: ""}),
    }));
    byId("filters").prepend(...this.menus);
    byId("search").oninput = event => address.set({q: event.target.value, record: ""}, {replace: true});
    byId("clear").onclick = () => address.go(address.only({}));
    addEventListener("click", followFilterLink);
    addEventListener("keydown", focusSearchOnSlash);
    address.onChange(() => this.update());
    const isLinkedTo = ["q", "record", ...filters].some(address.get);
    this.update().then(() => isLinkedTo && byId("browser").scrollIntoView());
  }

  async update() {
    const turn = ++this.#showing, search = address.get("q"), wanted = address.get("record");
    if (byId("search").value !== search) byId("search").value = search;
    const matching = await searched(this.rows, search, this.texts);
    if (turn !== this.#showing) return;
    const found = filtered(matching, this.filters);
    const current = wanted ? this.rows.find(row => row.id === wanted) : found[0];
    this.showControls(matching, found);
    this.list.show(found, current);
    const content = current ? await this.viewOf(current) : nothingFound(wanted);
    if (turn !== this.#showing) return;
    byId("record").replaceChildren(...present([content]));
    byId("record").scrollTop = 0;
  }

  async viewOf(row) {
    try {
      return await this.view(row);
    } catch (error) {  // such as a plan that is not shaped like one
      reportError(error);
      return el("p", {className: "error"}, say(`${row.id} cannot be shown.`, `无法显示 ${row.id}。`));
    }
  }

  showControls(matching, found) {
    for (const menu of this.menus) fillMenu(menu, matching, this.filters);
    const [some, all] = [found, this.rows].map(rows => figure(rows.length));
    byId("shown").textContent = say(`${some} of ${all}`, `${some} / ${all} 条`);
    byId("clear").hidden = !["q", ...this.filters].some(address.get);
    byId("search").placeholder = say('Search: an id, words or "a phrase"', '搜索：编号、词语或 "短语"');
    byId("search").ariaLabel = say("Search", "搜索");
    byId("list").ariaLabel = say("Records", "记录");
  }
}

function nothingFound(id) {
  const words = id ? say(`This page has no record ${id}.`, `本页没有记录 ${id}。`) : say("Nothing matches.", "没有匹配的记录。");
  return el("p", {className: "muted"}, words);
}

// Such a link starts a new choice of rows, and keeps the reader's language.
function followFilterLink(event) {
  const link = event.target.closest("a.filters");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  address.go(address.only(Object.fromEntries(new URLSearchParams(link.hash.slice(1)))));
  byId("browser").scrollIntoView();
  byId("list").focus({preventScroll: true});
}

function focusSearchOnSlash(event) {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  byId("search").focus();
}

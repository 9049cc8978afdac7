// The glossary. Every changed row is kept, across searches too, and they are saved as one action.

const newNames = new Map();
const termKey = ({city, kind, zh}) => [city, kind, zh].join("/");

const previewNames = latest(async () => {
  const changes = [...newNames.values()];
  byId("term-save").disabled = !changes.length;
  byId("glossary").querySelector(".problem").replaceChildren();
  if (!changes.length) return fill("touched");
  const {total, queries} = await call("rename-preview", {changes});
  fill("touched",
    changes.map(({zh, en, new_en}) => line("small", `${zh}: ${en} → ${new_en}`)),
    heading(`Touches ${counted(total, "query", "queries")}`, `涉及 ${figure(total)} 条查询`),
    examples(queries));
});

function termRow(term) {
  const value = newNames.get(termKey(term))?.new_en ?? term.en;
  const box = el("input", {value, className: value === term.en ? "" : "changed", ariaLabel: say(`English for ${term.zh}`, `${term.zh}的英文`)});
  box.oninput = () => {
    const isChanged = box.classList.toggle("changed", box.value.trim() !== term.en);
    if (isChanged) newNames.set(termKey(term), {...term, new_en: box.value});
    else newNames.delete(termKey(term));
    previewNames();
  };
  box.onkeydown = event => void (event.key === "Enter" && !event.isComposing && act(saveNames));
  const about = [term.city, term.kind, term.origin, say(`confidence ${term.confidence}`, `置信度 ${term.confidence}`)].filter(Boolean).join(" · ");
  return el("tr", {}, el("td", {}, term.zh, line("muted small", about)), el("td", {}, box));
}

async function findTerms() {
  const {terms} = await call("terms", {search: byId("term-search").value, uid: state.shown?.uid ?? ""});
  fill("terms", terms.length ? el("table", {}, terms.map(termRow)) : line("muted", say("No entry matches.", "没有匹配的词条。")));
}

function showGlossary() {
  newNames.clear();
  label("term-search", "Search in Chinese or English", "用中文或英文搜索");
  fill("terms", line("muted", say("Reading the sandbox's names…", "正在读取沙盒中的名称……")));
  showDialog("glossary");
  previewNames();
  return findTerms();
}

async function saveNames() {
  if (!byId("glossary").open || !newNames.size) return;
  const receipt = await call("rename", {id: newActionId(), changes: [...newNames.values()]});
  const taken = receipt.conflicts.filter(({cause}) => cause === "name_taken").map(({subject}) => subject);
  for (const [key, {zh}] of newNames) if (!taken.includes(zh)) newNames.delete(key);
  if (receipt.in_conflict) {
    previewNames();
    await findTerms();
  } else {
    byId("glossary").close();
  }
  await conclude(receipt, {stays: true});
}

guardDraft("glossary", () => newNames.size > 0);
byId("term-search").oninput = latest(findTerms);
byId("term-save").onclick = () => act(saveNames);

// Text with some of its words marked, and with the spaces that a reader would miss made visible. Needs dom.js.

// Doubled spaces within a line, spaces at either end, and the blank characters that are not plain spaces.
const ODD_SPACES = /(?<=\S) {2,}|^ +| +$|[\u00a0\u00ad\u2000-\u200f\u202a-\u202f\u2060\u3000\ufeff]/gu;

function oddSpaceSpans(text) {
  return [...text.matchAll(ODD_SPACES)].map(match => {
    const start = [...text.slice(0, match.index)].length;
    return {start, end: start + match[0].length};
  });
}

// Each span is {start, end, className, title}, counted in code points as Python counts. Spans may overlap, and the
// first one that covers a character gives it its class. An empty span marks where something is missing.
function marked(text, spans = []) {
  const characters = [...text], odd = oddSpaceSpans(text);
  const edges = new Set([0, characters.length, ...[...spans, ...odd].flatMap(span => [span.start, span.end])]);
  const cuts = [...edges].filter(edge => edge <= characters.length).sort((one, other) => one - other);
  return cuts.flatMap((start, index) => {
    const gaps = spans.filter(span => span.start === start && span.end === start);
    const nodes = gaps.length ? [markOf(gaps, "")] : [];
    if (start === characters.length) return nodes;
    const covers = span => span.start <= start && start < span.end;
    const piece = characters.slice(start, cuts[index + 1]);
    const content = odd.some(covers) ? piece.map(oddSpace) : piece.join("");
    const covering = spans.filter(covers);
    return nodes.concat(covering.length ? markOf(covering, content) : content);
  });
}

function markOf(spans, content) {
  const title = spans.map(span => span.title).filter(Boolean).join("\n");
  return el("mark", {className: spans[0].className ?? "", title}, content);
}

function oddSpace(character) {
  const code = character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
  return el("span", {className: "odd-space", title: `U+${code}`}, character);
}

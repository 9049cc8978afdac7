// What the reader is looking at, kept after the # of the page's address, so that a link or a reload shows the same.

const address = {
  all: () => new URLSearchParams(location.hash.slice(1)),

  get: name => address.all().get(name) ?? "",

  // The address with some values changed. An empty value removes its name.
  with(changes, values = address.all()) {
    for (const [name, value] of Object.entries(changes)) {
      if (value) values.set(name, value);
      else values.delete(name);
    }
    return `#${values}`;
  },

  // The address of these values alone, in the reader's language.
  only: values => address.with({...values, lang: address.get("lang")}, new URLSearchParams()),

  // With `replace`, as for typing, the Back button skips this step.
  go(hash, {replace = false} = {}) {
    if (hash === (location.hash || "#")) return;
    history[replace ? "replaceState" : "pushState"](null, "", hash);
    dispatchEvent(new HashChangeEvent("hashchange"));
  },

  set: (changes, options) => address.go(address.with(changes), options),

  onChange: listener => addEventListener("hashchange", listener),
};

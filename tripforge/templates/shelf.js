// Reading what `Shelf` in pages.py has packed. Each part is unpacked when it is first needed.

const pageLoaded = new Promise(resolve => addEventListener("DOMContentLoaded", resolve));

function unpack(script) {
  const text = atob(script.textContent), bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

class Shelf {
  #texts;
  #bodies = {batch: null, rows: null};  // the last batch that was opened

  constructor(name) {
    this.name = name;
    this.listing = byId(`${name}-heads`);
    this.batchSize = Number(this.listing.dataset.batch);
  }

  heads() {
    return unpack(this.listing);
  }

  // For each row, the words that a search looks in.
  texts() {
    this.#texts ??= pageLoaded
      .then(() => Promise.all([...document.querySelectorAll(`.${this.name}-texts`)].map(unpack)))
      .then(batches => batches.flat());
    return this.#texts;
  }

  async body(index) {
    const batch = Math.floor(index / this.batchSize), id = `${this.name}-bodies-${batch}`;
    // A large page is usable while its later batches are still being read.
    if (!byId(id)?.nextElementSibling) await pageLoaded;
    if (this.#bodies.batch !== batch) this.#bodies = {batch, rows: unpack(byId(id))};
    return (await this.#bodies.rows)[index % this.batchSize];
  }
}

// What `places_shelf` in plan_views.py has packed.
class CityShelf extends Shelf {
  #cities;

  // A city's places by name; none if the page lacks the city.
  async of(city) {
    this.#cities ??= this.heads();
    const index = (await this.#cities).indexOf(city);
    return new Map(index < 0 ? [] : await this.body(index));
  }
}

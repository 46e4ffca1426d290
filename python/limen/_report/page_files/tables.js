// The packed tables of the page's data, and searches in them.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const MISSING = -(2 ** 31);

async function unpack({ data: text, middle, stepsPerUnit }) {
  const packed = atob(text);
  const bytes = new Uint8Array(packed.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = packed.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const steps = new Int32Array(await new Response(stream).arrayBuffer());
  for (let row = 1; row < steps.length; row++) steps[row] += steps[row - 1];
  return { length: steps.length, at: (row) => (steps[row] === MISSING ? NaN : middle + steps[row] / stepsPerUnit) };
}

/** The first index from `low` on, and below `high`, for which `isPast` holds; or else `high`. */
function firstWhere(low, high, isPast) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Its rows are sorted by their key, and then by frame. */
class Table {
  constructor(columns) {
    this.columns = columns;
    this.length = Object.values(columns)[0].length;
  }

  row(index) {
    const row = { index };
    for (const name in this.columns) row[name] = this.columns[name].at(index);
    return row;
  }

  /** The span of the rows whose first columns have the values of `key`. */
  span(key) {
    let [low, high] = [0, this.length];
    for (const name in key) {
      const { at } = this.columns[name];
      low = firstWhere(low, high, (row) => at(row) >= key[name]);
      high = firstWhere(low, high, (row) => at(row) > key[name]);
    }
    return [low, high];
  }

  rows(key = {}) {
    const [low, high] = this.span(key);
    return Array.from({ length: high - low }, (_, offset) => this.row(low + offset));
  }

  /** The last row with this key that is no later than `frame`. */
  latest(key, frame) {
    const [low, high] = this.span(key);
    const after = firstWhere(low, high, (row) => this.columns.frame.at(row) > frame);
    return after > low ? this.row(after - 1) : undefined;
  }
}

const tables = {};
for (const [name, columns] of Object.entries(data.tables)) {
  const unpacked = await Promise.all(Object.entries(columns).map(async ([key, it]) => [key, await unpack(it)]));
  tables[name] = new Table(Object.fromEntries(unpacked));
}

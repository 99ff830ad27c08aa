// Turns successive answers of /v1/status into rates.

export const SPAN_MILLIS = 120_000;
const RATE_MILLIS = 5_000;

const sum = (shapes, figure) => shapes.reduce((total, shape) => total + figure(shape), 0);
/** A counter also reads a key for each increment. */
const readable = (status) => status.shapes.filter((shape) => shape.kind !== 'counter');
const readsOf = (shape) => shape.hits + shape.misses;

export class History {
  /** {at, status, reads, changes, readings, hitRatio}, oldest first. */
  samples = [];

  get latest() {
    return this.samples.at(-1);
  }

  add(status, at) {
    this.samples = this.samples.filter((sample) => at - sample.at <= SPAN_MILLIS);
    const sample = { at, status };
    this.samples.push(sample);
    sample.reads = this.#rate((each) => sum(readable(each), readsOf));
    sample.changes = this.#rate((each) => each.source.changes);
    sample.readings = this.#rate((each) => each.source.readings);
    sample.hitRatio = this.#rate((each) => sum(readable(each), (shape) => shape.hits)) / sample.reads;
  }

  shape(name) {
    return this.latest.status.shapes.find((shape) => shape.name === name);
  }

  /** How fast one of a shape's totals grows, each second. */
  shapeRate(name, total = readsOf) {
    return this.#rate((status) => sum(status.shapes.filter((shape) => shape.name === name), total));
  }

  /** NaN at first, and just after a restart has set the totals back. */
  #rate(total) {
    const now = this.latest;
    const then = this.samples.findLast((sample) => now.at - sample.at >= RATE_MILLIS) ?? this.samples[0];
    const growth = total(now.status) - total(then.status);
    return growth < 0 ? NaN : (growth * 1000) / (now.at - then.at);
  }
}

// The way that a row takes: from an append to its table, into shapes, and on to search and sinks.

import { html, svg, update } from './dom.js';
import { linkTo } from './explorer.js';
import * as format from './format.js';

const UNITS = { document: 'documents', query: 'keys', list: 'partitions', counter: 'keys', search: 'indexed' };

export class Flow {
  #container;
  #lines = svg('svg', { 'aria-hidden': 'true' });
  /** By stage and name, since a table and a shape may be called the same. */
  #nodes = new Map();
  #edges = [];

  constructor(container, model) {
    this.#container = container;
    const shapes = [...model.shapes, ...model.counters];
    const tables = [...new Set([...shapes, ...model.appends].flatMap((each) => each.inputs))];
    const sinks = model.sinks.map((sink) => ({ ...sink, tone: 'sink' }));
    const stages = [
      this.#stage('Appends', model.appends.map((append) => ({ ...append, label: null })), 'into'),
      this.#stage('Tables', tables.map((name) => ({ name, kind: 'table', label: null, inputs: [] }))),
      this.#stage('Shapes', shapes, 'from'),
      this.#stage('Search and sinks', [...model.searches, ...sinks], 'from'),
    ];
    model.appends.forEach((append) => this.#connect(`Appends/${append.name}`, `Tables/${append.inputs[0]}`));
    for (const [from, to, items] of [['Tables', 'Shapes', shapes], ['Shapes', 'Search and sinks', [...model.searches, ...sinks]]]) {
      items.forEach((item) => item.inputs.forEach((input) => this.#connect(`${from}/${input}`, `${to}/${item.name}`)));
    }
    container.replaceChildren(this.#lines, ...stages.filter(Boolean));
    new ResizeObserver(() => this.#draw()).observe(container);
  }

  show(history) {
    for (const { item, element, figures } of this.#nodes.values()) {
      const shape = history.latest.status.shapes.find((each) => each.name === item.name && [item.kind, item.tone].includes(each.kind));
      if (shape) {
        update(figures, describe(shape, history));
        element.classList.toggle('troubled', shape.problem !== null);
      }
    }
    this.#draw();
  }

  #stage(title, items, preposition) {
    return items.length > 0 && html('div', { class: preposition === 'from' ? 'stage broad' : 'stage' },
      html('h3', {}, title),
      html('ul', {}, items.map((item) => html('li', {}, this.#node(`${title}/${item.name}`, item, preposition)))));
  }

  #node(id, item, preposition) {
    const { name, kind, label = kind, tone = kind, inputs } = item;
    const figures = html('small', {});
    const light = () => this.#light(element);
    const dim = () => this.#light(null);
    const element = html(kind in UNITS ? 'a' : 'div',
      { class: `node ${tone}`, href: kind in UNITS && linkTo(name), onpointerenter: light, onfocus: light, onpointerleave: dim, onblur: dim },
      label && html('span', { class: 'kind' }, label),
      label ? html('b', {}, name) : name,
      figures,
      preposition && inputs.length > 0 && html('small', { class: 'inputs' }, `${preposition} ${inputs.join(', ')}`));
    this.#nodes.set(id, { item, element, figures, tone });
    return element;
  }

  #connect(fromId, toId) {
    const to = this.#nodes.get(toId);
    const path = this.#lines.appendChild(svg('path', { class: to.tone }));
    this.#edges.push({ from: this.#nodes.get(fromId).element, to: to.element, path });
  }

  #light(element) {
    this.#container.classList.toggle('focused', element !== null);
    this.#edges.forEach(({ from, to, path }) => path.classList.toggle('lit', from === element || to === element));
  }

  #draw() {
    const origin = this.#container.getBoundingClientRect();
    const anchor = (element, side) => {
      const box = element.getBoundingClientRect();
      return [box[side] - origin.left, box.top + box.height / 2 - origin.top];
    };
    for (const { from, to, path } of this.#edges) {
      const [[x1, y1], [x2, y2]] = [anchor(from, 'right'), anchor(to, 'left')];
      const middle = (x1 + x2) / 2;
      path.setAttribute('d', `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}`);
    }
  }
}

function describe(shape, history) {
  if (shape.state !== 'serving') return format.words(shape.state);
  if (!(shape.kind in UNITS)) return `${format.count(shape.figures.backlog)} waiting`;
  if (shape.kind === 'query') return `${shape.strategy} · ${format.rate(history.shapeRate(shape.name))} reads/s`;
  const held = `${format.count(shape.keys)} ${shape.keys === 1 ? UNITS[shape.kind].replace(/s$/, '') : UNITS[shape.kind]}`;
  return shape.kind === 'counter'
    ? `${held} · ${format.rate(history.shapeRate(shape.name, (each) => each.figures.increments))} increments/s`
    : `${held} · ${format.rate(history.shapeRate(shape.name))} reads/s`;
}

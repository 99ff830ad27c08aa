// The plan's predictions, each beside the figure that the server shows now.

import { json, path } from './api.js';
import { Table, badge, byId, card, html, notice } from './dom.js';
import * as format from './format.js';

const COLUMNS = [
  { title: 'Figure', cell: (row) => row.title },
  { title: 'Planned', numeric: true, cell: (row) => row.format(row.planned) },
  { title: 'Live', numeric: true, cell: (row) => row.format(row.live) },
  { title: 'Live ÷ planned', numeric: true, cell: (row) => format.share(row.live / row.planned) },
];

export class PlanPage {
  #load = new Table('Load', COLUMNS);
  #size = new Table('Size', COLUMNS);
  #asked = false;
  #answer = null;

  /** Planning samples the source, so it waits until somebody wants to see it. */
  async open() {
    if (this.#asked) return;
    this.#asked = true;
    const page = byId('predictions');
    page.replaceChildren(html('p', { class: 'muted' }, 'Sampling the source…'));
    try {
      this.#answer = await json(path('console', 'plan'));
      const { summary, notes, advice } = this.#answer.plan;
      page.replaceChildren(
        html('div', { class: 'pair' }, card('Load, each second', this.#load.element), card('Size', this.#size.element)),
        card('Conclusions', sentences([...summary, ...notes])),
        ...Object.entries(advice).map(([name, { family, verdict, reasons }]) => html('div', { class: 'card' },
          html('div', { class: 'row' }, html('h2', {}, name), badge(family), badge(format.words(verdict))), sentences(reasons))));
    } catch (failure) {
      page.replaceChildren(notice(failure));
      this.#asked = false;
    }
  }

  show(history) {
    if (this.#answer === null) return;
    this.#load.show(loadRows(this.#answer, history).map((row) => ({ format: format.rate, ...row })));
    this.#size.show(sizeRows(this.#answer.plan, history));
  }
}

function loadRows({ plan, patterns }, history) {
  const planned = (chosen) => chosen.reduce((total, { name }) => total + plan.patterns[name].single.ops_per_s, 0);
  const reads = Map.groupBy(patterns.filter(({ verb, subject }) => verb === 'read' && history.shape(subject)), ({ subject }) => subject);
  const counters = history.latest.status.shapes.filter(({ kind }) => kind === 'counter');
  const increments = patterns.filter(({ verb }) => verb === 'increment');
  return [
    ...[...reads].map(([name, chosen]) => ({ title: `Reads of ${name}`, planned: planned(chosen), live: history.shapeRate(name) })),
    increments.length > 0 && {
      title: 'Increments',
      planned: planned(increments),
      live: counters.reduce((total, { name }) => total + history.shapeRate(name, (shape) => shape.figures.increments), 0),
    },
    {
      title: 'Database writes and misses',
      planned: plan.layouts.split.source_ops_per_s,
      live: history.latest.changes + history.latest.readings,
    },
  ].filter(Boolean);
}

function sizeRows(plan, history) {
  return Object.entries(plan.shapes).flatMap(([name, planned]) => {
    const live = history.shape(name);
    const memory = { title: `${name}: memory`, format: format.bytes, planned: planned.memory_bytes, live: live.memoryBytes };
    // A list's status counts partitions, where the plan counts rows.
    return live.kind !== 'document' ? [memory] : [
      { title: `${name}: documents`, format: format.count, planned: planned.documents, live: live.keys },
      memory,
      { title: `${name}: memory each`, format: format.bytes, planned: memory.planned / planned.documents, live: memory.live / live.keys },
    ];
  });
}

function sentences(items) {
  return html('ul', { class: 'prose' }, items.map((text) => html('li', {}, text)));
}

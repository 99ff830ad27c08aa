// The first page: four charts, the flow, and a row for each shape.

import { Chart } from './chart.js';
import { Table, badge, byId, update } from './dom.js';
import { Flow } from './flow.js';
import * as format from './format.js';

const STATE_TONES = { serving: 'good', loading: 'wait', read_through: 'wait' };

const CHARTS = [
  {
    title: 'Lag',
    format: (millis) => (millis < 1 ? '< 1 ms' : format.millis(millis)),
    series: [{ tone: 'amber', value: (sample) => sample.status.source.lagMillis, label: () => 'from commit to served' }],
  },
  {
    title: 'Rates',
    format: format.rate,
    series: [
      { tone: 'accent', value: (sample) => sample.reads, label: () => 'reads/s' },
      { tone: 'teal', value: (sample) => sample.changes, label: () => 'changes/s' },
    ],
  },
  {
    title: 'Hit ratio',
    format: format.share,
    top: 1,
    series: [{ tone: 'green', value: (sample) => sample.hitRatio, label: () => 'of reads from memory' }],
  },
  {
    title: 'Memory',
    format: format.bytes,
    series: [{
      tone: 'accent',
      value: (sample) => sample.status.memoryBytes,
      label: (sample) => `of ${format.bytes(sample.status.memoryBudgetBytes)}`,
    }],
  },
];

const COLUMNS = [
  { title: 'Name', cell: (shape) => shape.name },
  { title: 'Kind', cell: (shape) => [shape.strategy, shape.kind].filter(Boolean).join(' ') },
  { title: 'State', cell: (shape) => badge(format.words(shape.state), STATE_TONES[shape.state] ?? 'bad') },
  { title: 'Keys', numeric: true, cell: (shape) => format.count(shape.keys) },
  { title: 'Memory', numeric: true, cell: (shape) => format.bytes(shape.memoryBytes) },
  { title: 'Reads', numeric: true, cell: (shape) => format.count(shape.hits + shape.misses) },
  { title: 'From memory', numeric: true, cell: (shape) => format.share(shape.hits / (shape.hits + shape.misses)) },
  { title: 'Awaiting rebuild', numeric: true, cell: (shape) => format.count(shape.awaitingRebuild) },
];

export class Overview {
  #charts = CHARTS.map((options) => new Chart(options));
  #shapes = new Table('Shapes', COLUMNS);
  #flow;

  constructor(model) {
    this.#flow = new Flow(byId('flow'), model);
    byId('charts').replaceChildren(...this.#charts.map((chart) => chart.element));
    byId('shapes').replaceChildren(this.#shapes.element);
  }

  show(history) {
    const { status } = history.latest;
    byId('source').title = status.source.description;
    update(byId('source'), status.source.description.replace(/^sqlite:.*\//, 'SQLite · '));
    this.#charts.forEach((chart) => chart.show(history.samples));
    this.#flow.show(history);
    this.#shapes.show(status.shapes);
  }
}

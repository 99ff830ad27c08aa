// Reads a document, a query, a list, a search or a counter through the public API, and shows the shape's SQL.

import { call, json, path } from './api.js';
import { Table, badge, byId, html, notice } from './dom.js';
import * as format from './format.js';
import { coloured, isNumber, parse, plain } from './json.js';

const MOST_ROWS = 500;
/** The first query of a list asks for this much of what it keeps, so that memory can answer. */
const KEPT_SHARE = 0.5;

export const linkTo = (name) => `#explore/${encodeURIComponent(name)}`;

/** By kind: the form's inputs, the request that their values make, and how the answer is shown. */
const QUERIES = {
  document: ({ name, binding }) => ({
    inputs: binding.key.map((column) => ({ label: column, required: true })),
    target: (key) => path('documents', name, ...key),
    view: jsonView,
  }),
  query: ({ name, binding: { parameters } }) => ({
    inputs: parameters.map((each) => ({ label: each.name, placeholder: each.fallback ?? each.type, required: each.fallback === null })),
    target(values) {
      const given = parameters.map((each, index) => [each.name, values[index]]).filter(([, value]) => value !== '');
      return [path('queries', name), new URLSearchParams(given).toString()].filter(Boolean).join('?');
    },
    view: tableView,
  }),
  counter: ({ name, binding }) => ({
    inputs: binding.key.map((column) => ({ label: column, required: true })),
    target: (parts) => path('counters', name, ...parts),
    view: jsonView,
  }),
  list: ({ name, binding }) => ({
    inputs: [
      ...binding.key.map((column) => ({ label: column, placeholder: 'all' })),
      { label: 'Query', wide: true, value: `${keptFilter(binding)}limit=50` },
    ],
    target(values) {
      const partition = values.slice(0, -1);
      return `${path('lists', name, ...(partition.some(Boolean) ? partition : []))}?${limited(values.at(-1))}`;
    },
    view: tableView,
  }),
  search: ({ inputs, binding }) => ({
    inputs: [
      { label: `Words in ${binding.search.join(', ')}`, wide: true, required: true },
      { label: 'Filters', value: 'limit=5' },
    ],
    target: ([words, filters]) => `${path('search', inputs[0])}?q=${encodeURIComponent(words)}&${limited(filters)}`,
    view: jsonView,
  }),
};

export class Explorer {
  #targets;

  constructor(model) {
    this.#targets = [...model.shapes, ...model.searches, ...model.counters];
    byId('targets').replaceChildren(...this.#targets.map(({ name, kind }) =>
      html('a', { class: kind, href: linkTo(name) }, html('span', { class: 'kind' }, kind), name)));
  }

  open(encodedName) {
    const index = Math.max(0, this.#targets.findIndex(({ name }) => encodeURIComponent(name) === encodedName));
    [...byId('targets').children].forEach((link, at) => { link.ariaCurrent = at === index ? 'true' : null; });
    const shape = this.#targets[index];
    if (shape?.binding) {
      byId('query').replaceChildren(...new Query(shape).cards.filter(Boolean));
    } else {
      byId('query').replaceChildren(html('p', { class: 'muted' }, shape ? `${shape.name} does not fit the source.` : 'The model has no shapes.'));
    }
  }
}

class Query {
  #shape;
  #kind;
  #inputs;
  #answer = html('div', { id: 'answer', class: 'card', hidden: '' });
  #running = new AbortController();

  constructor(shape) {
    this.#shape = shape;
    this.#kind = QUERIES[shape.kind](shape);
    this.#inputs = this.#kind.inputs.map(({ value, placeholder, required }) =>
      html('input', { value, placeholder, required, autocapitalize: 'off', spellcheck: 'false' }));
    const form = html('form', { onsubmit: (event) => { event.preventDefault(); this.#run(); } },
      this.#kind.inputs.map(({ label, wide }, index) => html('label', { class: wide && 'wide' }, label, this.#inputs[index])),
      html('button', {}, 'Read'));
    const question = html('div', { class: 'card' }, html('h2', {}, shape.name), shape.kind === 'query' && strategyOf(shape.binding), form);
    this.cards = [question, this.#answer, shape.kind !== 'counter' && html('div', { class: 'card' },
      html('details', {}, html('summary', {}, 'SQL'), html('pre', { class: 'sql' }, shape.binding.sql)))];
    if (shape.kind === 'document') this.#suggestKeys(question);
  }

  async #suggestKeys(question) {
    const keys = await json(path('console', 'keys', this.#shape.name)).catch(() => []);
    const choose = (key) => {
      key.forEach((part, index) => { this.#inputs[index].value = part; });
      this.#run();
    };
    if (keys.length === 0) return;
    question.append(html('div', { class: 'row' }, html('span', { class: 'muted' }, 'Try'),
      keys.map((key) => html('button', { class: 'quiet', onclick: () => choose(key) }, key.join(' / ')))));
    if (this.#inputs.every((input) => input.value === '' && input !== document.activeElement)) choose(keys[0]);
  }

  #run() {
    const target = this.#kind.target(this.#inputs.map((input) => input.value));
    const more = (this.#shape.kind === 'document' ? this.#shape.binding.pageable : []).map((field) => html('button',
      { class: 'quiet', onclick: () => this.#read(`${target}/${encodeURIComponent(field)}?limit=${MOST_ROWS}`, tableView) },
      `More ${field}`));
    this.#read(target, this.#kind.view, more);
  }

  async #read(target, view, buttons = []) {
    this.#running.abort();
    const { signal } = (this.#running = new AbortController());
    const request = html('code', {}, `GET /${target}`);
    let parts;
    try {
      const start = performance.now();
      const response = await call(target, { signal });
      const text = await response.text();
      const origin = response.headers.get('Readshape-Served-From');
      parts = [
        html('div', { class: 'row', role: 'status' }, request, badge(`from ${origin}`, origin === 'memory' ? 'good' : 'wait'),
          html('span', { class: 'muted' }, `${format.millis(performance.now() - start)} in this browser`)),
        view(parse(text)),
        ...(buttons.length > 0 ? [html('div', { class: 'row' }, buttons)] : []),
      ];
    } catch (failure) {
      parts = [html('div', { class: 'row' }, request), html('div', { role: 'alert' }, notice(failure))];
    }
    if (!signal.aborted) {
      this.#answer.replaceChildren(...parts);
      this.#answer.hidden = false;
    }
  }
}

function strategyOf({ strategy, reason }) {
  return html('div', { class: 'row' }, badge(strategy, reason === null ? 'good' : 'wait'),
    reason !== null && html('span', { class: 'muted' }, `It uses ${reason}.`));
}

function jsonView(value) {
  return html('pre', { class: 'scroll', tabindex: 0 }, coloured(value));
}

function tableView(rows) {
  if (!(rows[0] instanceof Map)) return jsonView(rows);
  const columns = [...rows[0].keys()].map((name) =>
    ({ title: name, numeric: rows.some((row) => isNumber(row.get(name))), cell: (row) => plain(row.get(name)) }));
  return new Table('Rows', columns, rows).element;
}

function keptFilter({ keepField, keepMillis }) {
  const since = new Date(Math.max(0, Date.now() - keepMillis * KEPT_SHARE));
  return keepField === null ? '' : `${keepField}=gte.${since.toISOString().slice(0, 'yyyy-mm-ddThh:mm'.length)}&`;
}

/** A query as typed, with nothing escaped, becomes one that can be sent and that cannot flood the page. */
function limited(query) {
  const terms = query.replace(/^\?/, '').split('&').filter(Boolean);
  if (!terms.some((term) => term.startsWith('limit='))) terms.push(`limit=${MOST_ROWS}`);
  return terms.map((term) => encodeURI(term).replace(/[#+]/g, encodeURIComponent)).join('&');
}

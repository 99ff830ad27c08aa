// Builds elements. A string always becomes a text node, never markup.

export const byId = (id) => document.getElementById(id);

/** Attributes that are null, undefined or false are left out. One whose value is a function is a listener. */
export function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') {
      element.addEventListener(name.slice('on'.length), value);
    } else if (value != null && value !== false) {
      element.setAttribute(name, value);
    }
  }
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) element.append(child);
  }
  return element;
}

export const card = (title, ...children) => html('div', { class: 'card' }, html('h2', {}, title), children);

export const badge = (text, tone = '') => html('span', { class: `badge ${tone}` }, text);

export const notice = ({ message, hint }) => html('p', { class: 'notice' }, html('strong', {}, message), hint);

/** Leaves equal content alone, so that a selection survives and a screen reader is not told again. */
export function update(element, ...children) {
  const next = fill(element.cloneNode(), {}, children);
  if (!next.isEqualNode(element)) element.replaceChildren(...next.childNodes);
}

/** A table that scrolls by touch or keyboard. Each column is {title, cell(row), numeric}. */
export class Table {
  #columns;
  #body = html('tbody', {});

  constructor(label, columns, rows = []) {
    this.#columns = columns;
    const titles = columns.map((column) => html('th', { scope: 'col', class: column.numeric && 'numeric' }, column.title));
    this.element = html('div', { class: 'scroll', tabindex: 0, role: 'group', 'aria-label': label },
      html('table', {}, html('thead', {}, html('tr', {}, titles)), this.#body));
    this.show(rows);
  }

  show(rows) {
    update(this.#body, rows.map((row) => html('tr', {},
      this.#columns.map((column) => html('td', { class: column.numeric && 'numeric' }, column.cell(row))))));
  }
}

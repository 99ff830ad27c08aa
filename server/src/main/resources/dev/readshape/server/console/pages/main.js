// Starts the console: it loads the model, switches between the pages, and asks for the status each second.

import { json, path, pause } from './api.js';
import { byId, html, notice, update } from './dom.js';
import { Explorer } from './explorer.js';
import * as format from './format.js';
import { History } from './history.js';
import links from './links.js';
import { Overview } from './overview.js';
import { PlanPage } from './plan.js';

const POLL_MILLIS = 1000;

const history = new History();
const menu = document.querySelector('.bar nav');
let pages = null;
let reloads = null;

async function loadPages() {
  const model = await json(path('console', 'model'));
  model.searches = model.shapes.filter((shape) => shape.binding?.search?.length > 0)
    .map(({ name, binding }) => ({ name: `${name}.search`, kind: 'search', inputs: [name], binding }));
  pages = { overview: new Overview(model), explore: new Explorer(model), plan: new PlanPage() };
  addEventListener('hashchange', route);
  route();
}

function route() {
  const [asked, argument] = location.hash.slice(1).split('/');
  const name = Object.hasOwn(pages, asked) ? asked : 'overview';
  Object.keys(pages).forEach((each) => { byId(each).hidden = each !== name; });
  [...menu.children].forEach((link) => { link.ariaCurrent = link.hash === `#${name}` ? 'page' : null; });
  pages[name].open?.(argument);
}

function showHealth(text, tone, problems) {
  byId('health').className = `badge ${tone}`;
  update(byId('health'), text);
  update(byId('problems'), problems.map(notice));
}

function showStatus({ ready, source, problems }) {
  const notices = problems.map(({ subject, message, hint }) => ({ message: `${subject}: ${message}`, hint }));
  const unready = problems.length > 0 ? 'not ready' : 'loading';
  const state = source.state === 'following' && !ready ? unready : format.words(source.state);
  showHealth(state, problems.length > 0 ? 'bad' : ready ? 'good' : 'wait', notices);
}

menu.append(...links.map(({ title, page }) => html('a', { href: page }, title)));
for (;;) {
  try {
    const status = await json(path('status'));
    if (status.reloads !== reloads) await loadPages();
    reloads = status.reloads;
    history.add(status, performance.now());
    showStatus(history.latest.status);
    Object.values(pages).forEach((page) => page.show?.(history));
  } catch (failure) {
    showHealth('no answer', 'bad', [failure]);
  }
  await pause(POLL_MILLIS);
}

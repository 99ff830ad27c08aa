// A recipient's page. It holds one request open, and the server sends the document again at each step.

import { json, path, pause, versions } from '../console/api.js';
import { badge, byId, card, html, notice, update } from '../console/dom.js';
import { count, words } from '../console/format.js';
import { facts, kilograms, moment } from './parcels.js';

const STATES = ['announced', 'picked_up', 'sorted', 'in_transit', 'at_depot', 'out_for_delivery', 'delivered'];
const DAY_MILLIS = 86_400_000;
const RETRY_MILLIS = 2000;

let following = new AbortController();

async function follow(number) {
  following.abort();
  const { signal } = (following = new AbortController());
  byId('number').value = number;
  history.replaceState(null, '', `?${new URLSearchParams({ number })}`);
  const unknown = notice({ message: `There is no parcel ${number}`, hint: 'Check the tracking number.' });
  let views = null;
  while (!signal.aborted) {
    try {
      for await (const { document: parcel, stale } of versions(path('documents', 'tracking', number), signal)) {
        if (parcel) views ??= (await json(path('counters', 'views', number), { method: 'POST', signal })).value;
        update(byId('parcel'), parcel ? describe(parcel, views, stale) : unknown);
      }
    } catch (failure) {
      if (!signal.aborted) update(byId('parcel'), failure.status === 404 ? unknown : notice(failure));
    }
    await pause(RETRY_MILLIS);
  }
}

async function followNewest() {
  const query = new URLSearchParams({ select: 'tracking_no', created_at: `gte.${new Date(Date.now() - DAY_MILLIS).toISOString()}`, limit: 1 });
  try {
    const [newest] = await json(`${path('lists', 'billing', 1)}?${query}`);
    follow(newest?.tracking_no ?? 'TR-1');
  } catch (failure) {
    update(byId('parcel'), notice(failure));
  }
}

function describe(parcel, views, stale) {
  const reached = STATES.indexOf(parcel.state);
  return [
    html('div', { class: 'card' },
      html('div', { class: 'title' }, html('p', { class: 'muted' }, `${parcel.tracking_no} from ${parcel.seller.name}`),
        stale ? badge('may be out of date', 'wait') : badge('live', 'good')),
      html('p', { id: 'state', class: 'headline' }, words(parcel.state ?? 'awaiting the carrier')),
      html('div', { class: parcel.state === 'delivered' ? 'journey delivered' : 'journey' },
        STATES.map((state, index) => html('span', { class: index <= reached && 'passed', title: words(state) }))),
      facts({ To: parcel.destination, Service: parcel.tariff, Weight: kilograms(parcel.weight_g), 'Page views': count(views) })),
    card('Latest steps', html('ol', { class: 'steps' }, parcel.steps.map((step) => html('li', {},
      html('b', {}, words(step.state)), html('span', { class: 'muted' }, `${step.location} · ${moment(step.at)}`))))),
  ];
}

byId('find').addEventListener('submit', (event) => {
  event.preventDefault();
  follow(byId('number').value.trim());
});
byId('newest').addEventListener('click', followNewest);

const asked = new URLSearchParams(location.search).get('number');
if (asked) follow(asked);
else followNewest();

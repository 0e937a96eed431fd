// A host's day, made with the client library that a Felan daemon uses. It is not a daemon.
// Run by test_supabase_js.py: RPCs go to one gateway and Realtime to the other.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { createClient } from '@supabase/supabase-js';
import WebSocket from 'ws';

const { API_URL, REALTIME_URL, HOST_KEY } = process.env;
const cues = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const about = { name: 'node-host', daemonVersion: '0.0.0', rowSchemaVersion: 1 };

const exchange = await fetch(`${API_URL}/api/v1/hosts/token`, {
  method: 'POST',
  headers: { authorization: `Bearer ${HOST_KEY}`, 'content-type': 'application/json' },
  body: JSON.stringify({ ...about, installId: randomUUID(), protocol: 1 }),
});
assert.equal(exchange.status, 200);
const grant = await exchange.json();

const clientOf = url => createClient(url, grant.supabase.publishableKey, {
  accessToken: async () => grant.token,
  realtime: { transport: globalThis.WebSocket ?? WebSocket, heartbeatIntervalMs: 1000 },
});
const [rest, live] = [clientOf(grant.supabase.url), clientOf(REALTIME_URL)];
await live.realtime.setAuth(grant.token);

async function rpc(name, params) {
  const { data, error } = await rest.rpc(name, params);
  assert.equal(error, null);
  return data;
}
const channelOf = topic => live.channel(topic, { config: { private: true } });
const join = channel => new Promise(resolve => channel.subscribe(resolve));

await rpc('host_register', {
  p_registration: {
    ...about,
    capabilities: { operations: ['sessions.create'], interactionKinds: [] },
    projects: [{ id: 'shop', name: 'Shop', path: '/srv/shop' }],
  },
});
await rpc('host_heartbeat');

const stranger = channelOf(`host:${randomUUID()}`);
const own = channelOf(`host:${grant.host.id}`);
const woken = new Promise(resolve => own.on('broadcast', { event: 'command' }, resolve));
assert.equal(await join(own), 'SUBSCRIBED');
assert.equal(await join(stranger), 'CHANNEL_ERROR');
await live.removeChannel(stranger);
await new Promise(resolve => live.realtime.onHeartbeat(status => status === 'ok' && resolve()));
console.log('listening');

const { payload } = await woken;
const [row] = await rpc('claim_session_commands');
assert.deepEqual(payload, { id: row.id, op: 'sessions.create' });
assert.equal(row.session_id, null);
assert.ok(Date.parse(row.created_at) <= Date.parse(row.claimed_at));

const session = randomUUID();
const origin = { kind: 'web', user: row.requester_user_id, command: row.id };
const batch = (first, runState, changes) => ({
  p_session: { schemaVersion: 1, session, directory: 'shop', shared: true, title: '', state: 'open', runState },
  p_events: changes.map((change, n) => ({ schemaVersion: 1, session, seq: first + n, rev: 1, occurredAt: Date.now(), change })),
});
const run = state => ({ type: 'run.updated', run: { state, id: 'r1', origin } });

await rpc('complete_session_command', {
  p_id: row.id,
  p_outcome: { v: 1, re: row.id, outcome: 'accepted', result: { sessionId: session } },
});
assert.equal(await rpc('publish_session_events', batch(1, 'running', [run('running')])), 1);
const gap = await rest.rpc('publish_session_events', batch(3, 'idle', [run('idle')]));
assert.deepEqual([gap.status, gap.error.code, gap.error.message], [409, 'PT409', 'sequence_gap']);
assert.deepEqual(JSON.parse(gap.error.details), { lastSeq: 1 });

const stream = channelOf(`session:${session}`);
assert.equal(await join(stream), 'SUBSCRIBED');
let text = '';
for (const piece of ['You said 🌍 ', row.params.prompt.text]) {
  const at = { message: 'm1', id: 'm1:0', kind: 'assistant', offset: [...text].length };
  await stream.send({ type: 'broadcast', event: 'text', payload: { v: 1, session, stream: at, text: piece } });
  text += piece;
}

await cues.next(); // the viewer has seen the text
const message = { id: 'm1', entryId: 'e1', role: 'assistant', timestamp: Date.now(), content: [{ type: 'text', text }] };
const ending = batch(2, 'idle', [{ type: 'message.completed', message }, run('idle')]);
assert.equal(await rpc('publish_session_events', ending), 3);
assert.equal(await live.removeChannel(stream), 'ok');
process.exit(0);

-- Stores a session's row and its next events, and folds them into its state.
-- args: token, id, parent?, row (fields of its hash), lists (fields of its state), busy, first (seq),
--   events: [(type, at, data, effect, name)], numbered on from `first`; effects are in effects.py
-- returns: {seq (the last stored), gap?}
-- feed: session.created, interaction.requested, interaction.resolved
--include sessions/records

local MAX_SESSIONS, MAX_STATE, MESSAGES_REMEMBERED = 50000, 1024, 256

local host = calling_host(args.token)
if not host then return end
local team, id = host.team, args.id
local session = read_session(team, id)
if session and session.host ~= host.id then
  return refuse('Forbidden', 'forbidden', "The session is another host's.")
end
if session and session.erased == 'deleted' then
  return refuse('NotFound', 'session_deleted', 'The session was deleted.')
end
local is_new = not session or session.erased
if is_new and redis.call('ZCARD', key.sessions(team, host.id)) >= MAX_SESSIONS then
  return refuse('TooMany', 'rate_limited', 'The host has too many sessions. Delete some.')
end

local last = session and tonumber(session.seq) or 0
if #args.events > 0 and args.first > last + 1 then
  report('session_gaps', 1, 'sequence')
  return { seq = last, gap = true }
end

heard_from(host)

-- A call that the host gave up on can arrive after its successors, and must not bring its row back.
local function is_overtaken()
  local through = #args.events > 0 and args.first + #args.events - 1 or last
  if through ~= last then return through < last end
  return (args.row.last_activity or math.huge) < (tonumber(session.last_activity) or 0)
end
if not is_new and is_overtaken() then return { seq = last } end

if is_new then session = open_session(team, id, host.id, session and session.owner or host.owner, last) end
if args.parent and not session.owner then
  local parent = read_session(team, args.parent)
  if parent and parent.host == host.id then assign_session(session, 'owner', parent.owner) end
end
if not session.published then
  announce(team, 'session.created', host.id, session.owner, { session = id, host = host.id })
end

local events, state = key.session_events(team, id), key.session_state(team, id)
local row, done, done_set = args.row, {}, {}
local changed = {} -- of the state: only the last change to a name is written, and false drops it
local bytes = redis.call('EXISTS', events) == 1 and tonumber(session.bytes) or 0

local function tell_of(type, interaction)
  announce(team, type, host.id, session.owner, { session = id, interaction = interaction })
end

local effects = {
  keep = function(name, data) changed[name] = data end,
  drop = function(name) changed[name] = false end,
  run = function(_, data) row.run = data end,
  end_run = function(_, data)
    row.run = data
    drop_streams(session)
  end,
  ask = function(interaction, data)
    changed['interaction:' .. interaction] = data
    if redis.call('GET', key.answered(team, id, interaction)) == 'host' then
      redis.call('DEL', key.answered(team, id, interaction))
    end
    tell_of('interaction.requested', interaction)
  end,
  resolve = function(interaction)
    changed['interaction:' .. interaction] = false
    redis.call('SET', key.answered(team, id, interaction), 'host', 'PX', setting.retention_ms)
    tell_of('interaction.resolved', interaction)
  end,
  complete = function(message) done[#done + 1], done_set[message] = message, true end,
  end_stream = function(_, data)
    local stream, streams = cjson.decode(data).stream, key.session_streams(team, id)
    stream.announced, stream.offset, stream.bytes = true, 0, 0
    if redis.call('HLEN', streams) < MAX_STREAMS or redis.call('HEXISTS', streams, stream.id) == 1 then
      save_stream(session, stream)
    end
  end,
}

local seq = last
for i = last + 2 - args.first, #args.events do
  local type, at, data, effect, name = unpack(args.events[i])
  seq, bytes = seq + 1, bytes + #data
  redis.call('XADD', events, digits(seq), 'type', type, 'at', at, 'data', data)
  if effects[effect] then effects[effect](name, data) end
end

local dropped = {}
for name, data in pairs(changed) do
  if not data then dropped[#dropped + 1], changed[name] = name, nil end
end
if #dropped > 0 then redis.call('HDEL', state, unpack(dropped)) end
for name, data in pairs(changed) do
  -- Tools and children may not crowd out what a person has to see or answer.
  local room = (name:find('^tool:') or name:find('^child:')) and MAX_STATE or 2 * MAX_STATE
  if redis.call('HLEN', state) < room or redis.call('HEXISTS', state, name) == 1 then
    redis.call('HSET', state, name, data)
  end
end

if #done > 0 then
  local messages = key.messages_done(team, id)
  redis.call('LPUSH', messages, unpack(done))
  redis.call('LTRIM', messages, 0, MESSAGES_REMEMBERED - 1)
  redis.call('PEXPIRE', messages, TEXT_KEPT_MS)
  drop_streams(session, done_set)
end

local excess = redis.call('XLEN', events) - setting.max_events_per_task
while excess > 0 or bytes > setting.max_task_bytes do
  local oldest = redis.call('XRANGE', events, '-', '+', 'COUNT', math.max(excess, 1))
  for _, entry in ipairs(oldest) do bytes = bytes - #entry[2][6] end
  redis.call('XTRIM', events, 'MAXLEN', redis.call('XLEN', events) - #oldest)
  excess = 0
end

row.seq, row.bytes, row.published, row.last_event_at = seq, bytes, 1, now
write_hash(key.session(team, id), row)
if next(args.lists) then write_hash(state, args.lists) end
-- The timer erases these. The expiry is for a store whose workers are away.
redis.call('PEXPIRE', events, 2 * setting.retention_ms)
redis.call('PEXPIRE', state, 2 * setting.retention_ms)
schedule('session_retention', team .. ':' .. id, now + setting.retention_ms)
index_run_state(session, row.run_state)
set_load(host.id, id, args.busy)
notify(key.session(team, id))

if seq > last then
  report('session_events', seq - last)
  tell_follower(session.follower, id)
  if redis.call('EXISTS', key.session_runs(team, id)) == 1 then post('runs', { team = team, session = id }) end
end
return { seq = seq }

-- Leases a thread's first reply, unless its channel is paused or has enough requests under way.
-- The cap keeps a provider that hangs from filling the workers.
-- args: team, channel, thread, token, lease_ms
-- returns: {channel, item, part, attempts, message? (the id to edit)}, or nil
--flags allow-oom
--include channels/outbox

local MOST_AT_ONCE, CROWDED_MS = 8, 500

local thread = args.thread
local outbox, owed, sent = key.chat_outbox(thread), key.chat_owed(thread), key.chat_sent(thread)
local sending, trying = key.chat_sending(args.team, args.channel), key.chat_trying(thread)

local channel = read_hash(key.channel(args.channel))
if not channel then redis.call('DEL', outbox, owed, sent) end
local first = redis.call('ZRANGE', outbox, 0, 0)[1]
local item = first and redis.call('HGET', owed, first)
if not item then
  redis.call('DEL', trying, outbox)
  return unschedule('replies', thread)
end

local state = read_hash(trying) or {}
if state.token ~= args.token then
  redis.call('ZREMRANGEBYSCORE', sending, '-inf', now)
  local later = redis.call('ZSCORE', sending, thread)
    or redis.call('GET', key.chat_paused(args.team, args.channel))
    or (redis.call('ZCARD', sending) >= MOST_AT_ONCE and now + CROWDED_MS)
  if later then return schedule('replies', thread, later) end
end

local digest = redis.sha1hex(item)
local part = state.digest == digest and tonumber(state.part) or 0
write_hash(trying, { token = args.token, digest = digest, part = part })
redis.call('PEXPIRE', trying, thread_life_ms())
redis.call('ZADD', sending, now + args.lease_ms, thread)
redis.call('PEXPIRE', sending, args.lease_ms)
schedule('replies', thread, now + args.lease_ms)
return {
  channel = channel,
  item = item,
  part = part,
  attempts = tonumber(state.attempts) or 0,
  message = redis.call('HGET', sent, first .. '#' .. part) or nil,
}

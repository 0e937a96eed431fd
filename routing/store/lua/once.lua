-- Idempotent requests; `once` comes from routing/store/once.py and may be nil.
--
--   local seen, result = seen_before(args.once)
--   if seen then return result end
--   ... refuse, or do the work ...
--   remember(args.once, result)

local function seen_before(once)
  local first = once and read_hash(key.once(once.scope))
  if not first then return false end
  if first.fingerprint == once.fingerprint then return true, first.result end
  return true, refuse('Conflict', 'idempotency_conflict',
    'This Idempotency-Key was first used with another body.')
end

local function remember(once, result)
  if not once then return end
  write_hash(key.once(once.scope), { fingerprint = once.fingerprint, result = result })
  redis.call('PEXPIRE', key.once(once.scope), once.ttl_ms)
end

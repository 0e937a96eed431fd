-- Deliveries that were given up on.

local MOST_FAILURES = 10000 -- of one team

-- One thing for one destination has one id, however often it fails.
local function failure_id(destination, thing)
  return 'dlv_' .. string.sub(redis.sha1hex(destination .. ' ' .. thing), 1, 24)
end

local function drop_failure(team, id)
  redis.call('DEL', key.failure(id))
  redis.call('ZREM', key.failures(team), id)
end

-- `failure` has id, team, kind, destination, provider, summary, error, attempts and item.
local function keep_failure(failure)
  local index = key.failures(failure.team)
  failure.failed_at = now
  write_hash(key.failure(failure.id), failure)
  redis.call('PEXPIRE', key.failure(failure.id), setting.retention_ms)

  -- A page's cursor is a score, so no two may share one.
  local newest = tonumber(redis.call('ZRANGE', index, -1, -1, 'WITHSCORES')[2]) or 0
  redis.call('ZADD', index, digits(math.max(now_us, newest + 1)), failure.id)
  redis.call('ZREMRANGEBYSCORE', index, '-inf', digits((now - setting.retention_ms) * 1000))
  redis.call('PEXPIRE', index, setting.retention_ms)
  for _, id in ipairs(redis.call('ZRANGE', index, 0, -MOST_FAILURES - 1)) do
    drop_failure(failure.team, id)
  end
end

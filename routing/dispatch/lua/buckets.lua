-- Bucket names, and telling the dispatcher what changed. See routing/dispatch/__init__.py.

local function bucket_of(team, pool, trait)
  return team .. ':' .. pool .. ':' .. trait
end

local function label_trait(name, value)
  return redis.sha1hex(name .. '=' .. value)
end

-- A team stands in the dispatch stream once, however much it changes, so teams take turns.
-- The timer runs the pass if that entry is lost.
local function ask_for_pass(team)
  if redis.call('ZADD', key.due('passes'), 'NX', now + 5000, team) == 1 then
    post('dispatch', { team = team })
  end
end

-- `kind` is line or device. `depth` is how many free devices to look at for a line, at least.
local function note_change(team, kind, id, depth)
  redis.call('XADD', key.changes(team), '*', kind, id, 'depth', depth or 1)
  ask_for_pass(team)
end

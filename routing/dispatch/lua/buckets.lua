-- Bucket names, and telling the dispatcher what changed. See routing/dispatch/__init__.py.

local function bucket_of(team, pool, trait)
  return team .. ':' .. pool .. ':' .. trait
end

local function label_trait(name, value)
  return redis.sha1hex(name .. '=' .. value)
end

-- A team stands in the dispatch stream once, however much it changes, so teams take turns.
local function ask_for_pass(team)
  if redis.call('SET', key.pass_asked(team), 1, 'NX', 'PX', 10000) then
    post('dispatch', { team = team })
  end
end

-- `kind` is line or device. `depth` is how many free devices to look at for a line, at least.
local function note_change(team, kind, id, depth)
  redis.call('XADD', key.changes(team), '*', kind, id, 'depth', depth or 1)
  ask_for_pass(team)
end

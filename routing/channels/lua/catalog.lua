-- Saving and deleting a channel, an automation or a webhook; see catalog.py.
-- These read args.team, args.id and args.actor, and announce NOUN.created, .updated or .deleted.
--include access/members
--include feed/announce

-- Writes args.fields, of which an empty one is removed. Returns the record, or nil if refused.
local function save_entry(noun, name, index, most)
  local exists = redis.call('EXISTS', name) == 1
  if refused_stranger(args.team, args.fields.requester, 'requester') then return end
  if args.create and exists then return read_hash(name) end
  if not args.create and not exists then
    return refuse('NotFound', 'not_found', 'There is no such ' .. noun .. '.')
  end
  if args.create and redis.call('ZCARD', index) >= most then
    return refuse('Conflict', 'limit_reached', 'A team may have ' .. most .. ' ' .. noun .. 's.')
  end

  if args.create then
    write_hash(name, { id = args.id, team = args.team, created_at = now })
    redis.call('ZADD', index, now_us, args.id)
  end
  for field, value in pairs(args.fields) do
    if value == '' then redis.call('HDEL', name, field) else redis.call('HSET', name, field, value) end
  end
  local record = read_hash(name)
  announce(args.team, noun .. (args.create and '.created' or '.updated'), args.actor,
    record.requester, { [noun] = args.id, requester = record.requester })
  return record
end

local function delete_entry(noun, name, index)
  local record = read_hash(name)
  if not record then return end
  redis.call('DEL', name)
  redis.call('ZREM', index, args.id)
  announce(args.team, noun .. '.deleted', args.actor, record.requester, { [noun] = args.id })
end

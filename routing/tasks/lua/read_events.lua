-- A page of a task's events.
-- args: task, after, count
-- returns: {team, requester?, state, last, events: [(id, type, at, data)]}, or nil
--flags no-writes

local PAGE_BYTES, STEP = 4 * 1024 * 1024, 32

local team, requester, state, last =
  unpack(redis.call('HMGET', key.task(args.task), 'team', 'requester', 'state', 'events'))
if not team then return end

local events, bytes, after = {}, 0, args.after
while after < tonumber(last) and #events < args.count and bytes < PAGE_BYTES do
  local count = math.min(STEP, args.count - #events)
  for _, entry in ipairs(redis.call('XRANGE', key.task_events(args.task), after + 1, '+', 'COUNT', count)) do
    local fields = entry[2]
    table.insert(events, { tonumber(string.match(entry[1], '%d+')), fields[2], tonumber(fields[4]), fields[6] })
    bytes = bytes + #fields[6]
  end
  after = after + count
end
return { team = team, requester = requester or nil, state = state, last = tonumber(last), events = events }

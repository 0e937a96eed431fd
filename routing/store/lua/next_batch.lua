-- Takes or keeps a work stream's bell, drops what was handled, and reads what comes next.
-- args: stream, token, done? (the last id handled), count (0 gives the bell up)
-- returns: {items, last?}, or nil when the caller does not hold the bell
--flags allow-oom

local HELD_MS = 5000
local work, bell = key.work(args.stream), key.bell(args.stream)

if args.done then
  redis.call('XTRIM', work, 'MINID', args.done)
  redis.call('XDEL', work, args.done)
end

local holder = redis.call('GET', bell)
if holder and holder ~= 'rung' and holder ~= args.token then return end

if args.count == 0 then
  redis.call('DEL', bell)
  if redis.call('XLEN', work) > 0 then ring(args.stream) end
  return
end

-- Renewing on every call would put an fsync between each submit and its offer.
if holder ~= args.token or redis.call('PTTL', bell) < HELD_MS - 1000 then
  redis.call('SET', bell, args.token, 'PX', HELD_MS)
end

local batch = { items = {} }
for i, entry in ipairs(redis.call('XRANGE', work, '-', '+', 'COUNT', args.count)) do
  batch.items[i], batch.last = cmsgpack.unpack(entry[2][2]), entry[1]
end
return batch

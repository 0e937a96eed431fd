-- Reads part of an index, newest first, with the hash of each id.
-- args: index, records (the hashes' key up to the id), newest, oldest, count
-- returns: [{score, record?}]; a record that has expired is absent
--flags no-writes

local flat = redis.call('ZRANGE', args.index, args.newest, args.oldest,
  'BYSCORE', 'REV', 'LIMIT', 0, args.count, 'WITHSCORES')
local rows = {}
for i = 1, #flat, 2 do
  rows[#rows + 1] = { score = digits(flat[i + 1]), record = read_hash(args.records .. flat[i]) }
end
return rows

-- Keeps a process on its role's roll a while longer, and drops those that have lapsed.
-- args: role, name, for_ms
--flags allow-oom

local roll = key.roll(args.role)
redis.call('ZREMRANGEBYSCORE', roll, '-inf', now)
redis.call('ZADD', roll, now + args.for_ms, args.name)
redis.call('PEXPIRE', roll, args.for_ms)

-- args: id, team, actor, user?, name?
-- returns: the key's record
-- feed: api_key.created
--include access/api_keys
--include access/members
--include feed/announce

if refused_stranger(args.team, args.user, 'user') then return end
if redis.call('EXISTS', key.api_key(args.id)) == 0 then
  add_api_key({ id = args.id, team = args.team, user = args.user, name = args.name })
  announce(args.team, 'api_key.created', args.actor, args.user, { api_key = args.id, user = args.user })
end
return read_hash(key.api_key(args.id))

-- Records what a host offers.
-- args: token, fields: {name, daemon_version, projects, capabilities}
-- feed: host.online
--include hosts/presence
--include hosts/roster

local host = calling_host(args.token)
if not host then return end

index_projects(host, 'SREM')
args.fields.registered_at = now_us
write_hash(key.host(host.id), args.fields)
index_projects(host, 'SADD')
heard_from(host)
reconsider(host.team)

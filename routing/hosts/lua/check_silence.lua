-- Marks a silent host offline, and after the lease gives up on what it had claimed.
-- args: id
-- feed: host.offline
--flags allow-oom
--include hosts/loss

local host = read_host(args.id)
if not host then return end

local calm = calm_until() or 0
local offline_at = math.max(host.last_seen_at + OFFLINE_MS, calm)
local gone_at = math.max(host.last_seen_at + setting.lease_ms, calm)
if now >= offline_at then went_offline(host) end
if now >= gone_at then give_up_on(host, 'The host has been gone for longer than its lease.') end

local first, last = math.min(offline_at, gone_at), math.max(offline_at, gone_at)
if now < last then schedule('host_silence', host.id, now < first and first or last) end

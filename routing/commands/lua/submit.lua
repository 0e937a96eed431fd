-- Accepts a command and queues it for the commands workers.
-- args: once, random (16 hex digits), actor, confined_to?, params, ttl_ms,
--   command: {team, op, origin, line, requester?, named_host?, session?, follower?, ...}
-- returns: its id
-- feed: command.queued
--include access/members
--include commands/endings
--include store/once

local MAX_OPEN = 10000

local seen, result = seen_before(args.once)
if seen then return result end

local command = args.command
local team, creates = command.team, command.op == 'sessions.create'
if refused_stranger(team, command.requester, 'requester') then return end
if command.named_host then
  local host = read_host(command.named_host)
  if not host or host.team ~= team or (args.confined_to and (host.owner or args.confined_to) ~= args.confined_to) then
    return refuse('NotFound', 'not_found', 'There is no such host.')
  end
end
if not creates then
  local session = visible_session(team, command.session, args.confined_to)
  if not session then return end
  if command.named_host and (session.host or command.named_host) ~= command.named_host then
    return refuse('Conflict', 'wrong_host', 'The session is on another host, and stays there.')
  end
elseif command.session and read_session(team, command.session) then
  return refuse('Conflict', 'request_conflict', 'A session has this id already.')
end
if redis.call('SCARD', key.open_commands(team)) >= MAX_OPEN then
  return refuse('TooMany', 'queue_full', 'The team has ' .. MAX_OPEN .. ' commands waiting.')
end

-- A host runs commands in the order of their ids, so the id is made here, where order is decided:
-- a UUIDv7 whose first 60 bits are the millisecond and the microsecond.
local order = math.max(now_us, (tonumber(redis.call('GET', key.last_command())) or 0) + 1)
local time = string.format('%012x', math.floor(order / 1000))
command.id = string.format('%s-%s-7%03x-8%s-%s', time:sub(1, 8), time:sub(9), order % 1000,
  args.random:sub(1, 3), args.random:sub(5))
command.order, command.state = order, 'queued'
command.created_at, command.expires_at = now, now + args.ttl_ms
redis.call('SET', key.last_command(), order)

write_hash(key.command(team, command.id), command)
redis.call('SET', key.command_params(team, command.id), args.params)
index_command(command, 'ZADD')
redis.call('SADD', key.open_commands(team), command.id)
redis.call('ZADD', key.command_line(team, command.line), order, command.id)
if creates then redis.call('SADD', key.project_lines(team), command.line) end
come_due_at(command, command.expires_at)

if command.session then
  local fields = { follower = command.follower, last_event_at = now }
  if creates then
    open_session(team, command.session, nil, command.requester)
    fields.creator = command.id
  end
  write_hash(key.session(team, command.session), fields)
end

post('routing', { team = team, line = command.line, upto = digits(order) })
report('commands', 1, command.op, command.origin)
announce(team, 'command.queued', args.actor, command.requester, {
  command = command.id, op = command.op, origin = command.origin, requester = command.requester,
  session = command.session,
})
remember(args.once, command.id)
return command.id

-- Stores a message for its thread, once.
-- args: team, channel, thread, id, message, addressed, remembered_ms
-- returns: stored, duplicate or ignored
--include feed/announce

local MOST_UNREAD = 200

local heard, inbox = key.heard(args.team, args.channel, args.id), key.chat_inbox(args.thread)
if redis.call('EXISTS', heard) == 1 then return 'duplicate' end
if redis.call('EXISTS', key.channel(args.channel)) == 0 then return 'ignored' end
if not args.addressed and redis.call('EXISTS', key.chat_thread(args.thread), inbox) == 0 then
  return 'ignored'
end
if redis.call('LLEN', inbox) >= MOST_UNREAD then
  return refuse('TooMany', 'thread_full', 'The thread has too many messages waiting.')
end

redis.call('SET', heard, 1, 'PX', args.remembered_ms)
redis.call('RPUSH', inbox, args.message)
redis.call('PEXPIRE', inbox, args.remembered_ms)
tell_follower(args.thread, 'message')
return 'stored'

-- args: thread, channel
-- returns: {now, channel?, thread?: {version, state}, inbox}
--flags no-writes

return {
  now = now,
  channel = read_hash(key.channel(args.channel)),
  thread = read_hash(key.chat_thread(args.thread)),
  inbox = redis.call('LRANGE', key.chat_inbox(args.thread), 0, -1),
}

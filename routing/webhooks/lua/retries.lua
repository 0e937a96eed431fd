-- Events that wait for another try. An item is JSON: {event, attempts}.

local function retry_event(webhook, item, at)
  redis.call('ZADD', key.webhook_retries(webhook.team, webhook.id), at, item)
end

-- `news` outlives a round that is under way, which then goes round again.
local function wake_webhook(id)
  redis.call('HSET', key.webhook(id), 'news', 1)
  schedule('webhooks', id, now)
end

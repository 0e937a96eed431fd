-- Adding and removing an API key, with its indexes.

local function add_api_key(record)
  record.created_at = now
  write_hash(key.api_key(record.id), record)
  redis.call('ZADD', key.api_keys(record.team), now_us, record.id)
  if record.user then redis.call('ZADD', key.api_keys(record.user), now_us, record.id) end
end

local function remove_api_key(id)
  local record = read_hash(key.api_key(id))
  if not record then return end
  redis.call('DEL', key.api_key(id))
  redis.call('ZREM', key.api_keys(record.team), id)
  if record.user then redis.call('ZREM', key.api_keys(record.user), id) end
  return record
end

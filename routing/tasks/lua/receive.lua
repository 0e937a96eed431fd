-- Applies a device's messages, in order.
-- args: device, reports (see routing/tasks/reports.py)
-- returns: for each, applied, duplicate, ignored (by the state table), late (its attempt is over
--          or unknown) or foreign (another device's); nil if the device is not paired
-- events: each message that is applied, under its wire type
--flags allow-oom
--include feed/usage
--include tasks/attempts

local MAX_ARTIFACTS = 1000
local FINAL = { decline = true, complete = true, fail = true, cancelled = true }

local name = key.device(args.device)
local team, online = unpack(redis.call('HMGET', name, 'team', 'online'))
if not team then return end
if not online then redis.call('HSET', name, 'last_seen_at', now) end

local function answer_late(message)
  local device = load_record(name)
  if not FINAL[message.input] and not outbox_is_full(device) then
    send_stop(device, 'task.cancel', message.attempt, { reason = 'This attempt is over.' })
  end
  return 'late'
end

-- Returns the artifact's number, or nil if it was not kept. `event` holds inline content.
local function keep_artifact(task, artifact, event)
  local n = tonumber(task.artifacts) or 0
  if n >= MAX_ARTIFACTS and not artifact.is_summary then return end
  if artifact.blob then
    artifact.size = hold_blob(task.team, artifact.blob, not artifact.is_ours and args.device or nil)
    if not artifact.size then return end
    set(task, { blobs = with_word(task.blobs, artifact.blob) })
  end
  set(task, { artifacts = n + 1, ['artifact:' .. n] = cjson.encode({ n = n, name = artifact.name,
    content_type = artifact.content_type, size = tonumber(artifact.size), blob = artifact.blob, event = event }) })
  return n
end

-- Past the log's limit, output is dropped, with one event to say so. The result is always kept.
local function record(task, message, is_full)
  if is_full and not FINAL[message.input] then
    if not task.truncated then log_event(task, 'task.truncated', '{}') end
    return set(task, { truncated = true, last_event_at = now })
  end
  local event = log_event(task, 'task.' .. message.input, message.data)
  if not message.artifacts then return end
  for _, artifact in ipairs(message.artifacts) do
    local n = keep_artifact(task, artifact, event)
    if artifact.is_summary then set(task, { summary_artifact = n }) end
  end
end

-- A final message repeats the last usage event, so it counts only if there was none.
local function add_usage(task, message)
  if not message.usage or FINAL[message.input] and task.attempt_has_usage then return end
  for counter, tokens in pairs(message.usage) do
    set(task, { ['usage:' .. counter] = math.min((task['usage:' .. counter] or 0) + tokens, 2 ^ 53 - 1) })
  end
  set(task, { attempt_has_usage = true })
  count_usage(task.team, task.requester, message.usage)
end

local function offer_answered(task, message)
  unsend_offer(task)
  if redis.call('HEXISTS', name, 'ignored') == 1 then set(device_of(task), { ignored = false }) end
  if message.input == 'decline' then return end
  set(task, { runs = task.runs + 1, deadline_at = now + task.idle_ms })
  watch_task(task)
  announce_task(task, 'task.started', args.device)
end

local function apply(task, message, state)
  local input = message.input
  add_usage(task, message)
  if task.state == 'offered' then offer_answered(task, message) end

  if input == 'decline' then
    offer_failed(task, 'declined', 'declined', message.reason, not message.retryable)
  elseif input == 'fail' then
    run_failed(task, 'failed', args.device, 'run_failed', message.reason, message.retryable)
  elseif FINAL[input] then
    set(task, { summary = message.summary, session = message.session })
    end_attempt(task, state, message.reason)
    end_task(task, state, args.device, input == 'cancelled' and 'cancelled_on_device' or nil, message.reason)
  else
    move(task, state)
    if input == 'claim' then
      set(task, { can_steer = message.can_steer })
    elseif input == 'await_approval' then
      set(task, { approval_id = message.approval_id or false, approval_summary = message.summary })
      announce_task(task, 'task.awaiting_approval', args.device)
    end
  end
end

local function live_task(attempt)
  local id = string.match(attempt, '^(task_%x+)%-')
  local task = id and load_record(key.task(id))
  if not task or task.team ~= team or task.attempt ~= attempt then return end
  -- Any word from the device that holds it shows that the task is not idle.
  if task.device == args.device and task.state ~= 'offered' then set(task, { deadline_at = now + task.idle_ms }) end
  return task
end

local applied = {} -- by attempt: the ids that this call has applied, as a list and as a set

local function applied_in(task)
  local attempt = task.attempt
  if not applied[attempt] then
    local ids = { are_all = task.state == 'offered' } -- the first message ends that state
    applied[attempt] = ids
    defer(ids, function()
      if task.attempt == attempt and #ids > 0 then redis.call('SADD', key.task_seen(task.id), unpack(ids)) end
    end)
  end
  return applied[attempt]
end

local task -- of the message before, which is usually that of the next
local function receive(message)
  if not task or task.attempt ~= message.attempt then task = live_task(message.attempt) end
  if not task then return answer_late(message) end
  if task.device ~= args.device then return 'foreign' end

  local ids, id = applied_in(task), message.id
  if ids[id] or not ids.are_all and redis.call('SISMEMBER', key.task_seen(task.id), id) == 1 then return 'duplicate' end
  local state = TRANSITIONS[message.input][task.state]
  local stale = message.input == 'approval_resolved' and task.approval_id and task.approval_id ~= message.approval_id
  if not state or stale then return 'ignored' end

  local is_full = log_is_full(task.events, task.bytes)
  if not is_full then ids[id], ids[#ids + 1] = true, id end
  record(task, message, is_full)
  apply(task, message, state)
  return 'applied'
end

local outcomes = {}
for i, message in ipairs(args.reports) do outcomes[i] = receive(message) end
return outcomes

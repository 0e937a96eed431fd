-- A task's state, its event log and its end.
--include dispatch/demand
--include feed/announce

local function announce_task(task, type, actor, code)
  announce(task.team, type, actor, task.requester,
    { task = task.id, requester = task.requester, device = task.device, code = code })
end

-- Opens the task's log for this call. From then on `events` and `bytes` are numbers that may be
-- assigned directly, which matters for a batch of progress. `bytes` counts towards the team's limit.
local function open_log(task)
  if type(task.events) == 'number' then return end
  local events, bytes = tonumber(task.events) or 0, tonumber(task.bytes) or 0
  set(task, { events = -1, bytes = -1, last_event_at = now })
  task.events, task.bytes = events, bytes
  defer('bytes ' .. task.id, function() tally_finally(key.task_counts(task.team), 'bytes', task.bytes - bytes) end)
  notify(key.task_events(task.id))
  tell_follower(task.follower, task.id)
end

-- `data` is JSON text. Returns the event's id.
local function log_event(task, type, data)
  open_log(task)
  task.events, task.bytes = task.events + 1, task.bytes + #data + 64
  redis.call('XADD', key.task_events(task.id), task.events .. '-0', 'type', type, 'at', task.last_event_at, 'data', data)
  return task.events
end

local function log_is_full(task)
  return tonumber(task.events) >= setting.max_events_per_task or tonumber(task.bytes) >= setting.max_task_bytes
end

local function count_queued(task, by)
  if by > 0 then
    redis.call('ZADD', key.queued(), task.created_at, task.id)
  else
    redis.call('ZREM', key.queued(), task.id)
  end
  if task.requester then tally(key.task_counts(task.team), task.requester, by) end
end

local function move(task, state)
  if state == task.state then return end
  local listed = task.state -- a batch may pass through several states, and only the last is listed
  defer('list ' .. task.id, function()
    if listed then redis.call('ZREM', key.tasks_in(task.team, listed), task.id) end
    redis.call('ZADD', key.tasks_in(task.team, task.state), task.rank, task.id)
  end)
  if task.state == 'queued' then
    leave_line(task)
    count_queued(task, -1)
    set(task, { retry_at = false, review_at = false })
  elseif task.state == 'awaiting_approval' then
    set(task, { approval_id = false, approval_summary = false })
  end
  set(task, { state = state })
  if state == 'queued' then count_queued(task, 1) end
end

-- A deadline that only moves later needs no call: the sweep looks at the task before it acts.
local function watch_task(task)
  schedule('task_deadlines', task.id, math.min(tonumber(task.deadline_at),
    tonumber(task.retry_at) or math.huge, tonumber(task.review_at) or math.huge))
end

-- With `retry_at`, the task joins its line only then.
local function enqueue(task, retry_at)
  move(task, 'queued')
  set(task, { deadline_at = task.queue_deadline, retry_at = retry_at or false, device = false, runtime = false })
  if not retry_at then join_line(task) end
  watch_task(task)
end

-- Its attempt, if it had one, has been ended already.
local function end_task(task, state, actor, code, reason)
  move(task, state)
  set(task, { code = code, reason = reason, deadline_at = false })
  redis.call('DEL', key.task_offer(task.id))
  unschedule('task_deadlines', task.id)
  schedule('task_retention', task.id, now + setting.retention_ms)
  log_event(task, 'task.ended', cjson.encode({ state = state, code = code, reason = reason }))
  notify(key.task(task.id))
  announce_task(task, 'task.' .. state, actor, code)
  report('tasks_ended', 1, state, code or 'none')
end

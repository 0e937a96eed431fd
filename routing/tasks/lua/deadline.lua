-- Acts on whatever has run out for a live task.
-- args: task
-- returns: {code} if it gave up on something, {review = description} if the caller must judge
--flags allow-oom
--include tasks/attempts
--include tasks/describe

local task = load_record(key.task(args.task))
if not task or not TRANSITIONS.expire[task.state] then return end

local function is_past(time)
  return time and tonumber(time) <= now
end

if not is_past(task.deadline_at) then
  if is_past(task.retry_at) then enqueue(task) end
  if is_past(task.review_at) then return { review = describe(task) } end
  return watch_task(task)
end

local code
if task.state == 'queued' then
  code = 'queue_timeout'
  end_task(task, TRANSITIONS.expire.queued, 'system', code, 'No device took the task in time.')
elseif calm_until() then
  schedule('task_deadlines', task.id, calm_until())
elseif task.state == 'offered' then
  code = 'offer_unanswered'
  count_ignored_offer(device_of(task))
  lose_attempt(task, code, 'The device did not answer the offer. It may have started the work.')
else
  code = 'idle_timeout'
  lose_attempt(task, code, 'The device said nothing of the task for too long. Its outcome is not known.')
end
return { code = code }

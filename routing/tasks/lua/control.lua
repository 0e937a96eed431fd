-- Cancels, approves, rejects or steers a task.
-- args: task, team, user? (a member, who may touch only their own), actor, once,
--       input, reason?, approval_id?, text?, code? (why it is cancelled)
-- returns: the task's description
-- events: task.cancel, task.approve, task.reject, task.steer; feed: task.approved, .rejected, .steered
--flags allow-oom
--include store/once
--include tasks/attempts
--include tasks/describe

local task = load_record(key.task(args.task))
if not task or task.team ~= args.team or args.user and task.requester ~= args.user then
  return refuse('NotFound', 'not_found', 'There is no such task.')
end
local seen, first = seen_before(args.once)
if seen then return first and describe(task) end

local input, state = args.input, TRANSITIONS[args.input][task.state]
if not state then
  if not TRANSITIONS.cancel[task.state] then
    return refuse('Conflict', 'task_ended', 'The task has already ended: it is ' .. task.state .. '.')
  elseif input == 'steer' then
    return refuse('Conflict', 'not_running', 'Only a running task can be steered; this one is ' .. task.state .. '.')
  end
  return refuse('Conflict', 'not_awaiting_approval', 'The task is not waiting for an approval.')
end
if args.approval_id and task.approval_id and args.approval_id ~= task.approval_id then
  return refuse('Conflict', 'stale_approval', 'That approval is over. The task now waits for another.')
end
if input == 'steer' and not task.can_steer then
  return refuse('Conflict', 'steer_unsupported', 'The runtime ' .. task.runtime .. ' on this device cannot be steered.')
end
if input == 'steer' and (outbox_is_full(device_of(task)) or log_is_full(task.events, task.bytes)) then
  return refuse('TooMany', 'outbox_full', 'Too many messages have been sent for this task or its device.')
end

local payload = { reason = args.reason, text = args.text }
if input == 'approve' or input == 'reject' then payload.approvalId = task.approval_id end
log_event(task, 'task.' .. input, cjson.encode(payload))
if input ~= 'cancel' then
  announce_task(task, ({ approve = 'task.approved', reject = 'task.rejected', steer = 'task.steered' })[input], args.actor)
end

if state == 'running' then
  move(task, state)
  set(task, { deadline_at = now + task.idle_ms })
  send_for_attempt(task, 'task.' .. input, cjson.encode(payload))
else
  if task.attempt then
    send_stop(device_of(task), 'task.' .. input, task.attempt, payload)
    end_attempt(task, state, args.reason)
  end
  end_task(task, state, args.actor, input == 'reject' and 'rejected' or args.code or 'cancelled', args.reason)
end
remember(args.once, task.id)
return describe(task)

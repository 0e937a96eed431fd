-- Erases an ended task, whose blobs are gone already.
-- args: task, actor? (absent when retention erases it)
-- feed: task.deleted
--flags allow-oom
--include tasks/lifecycle

local task = load_record(key.task(args.task))
if not task then return end

redis.call('ZREM', key.tasks(task.team), task.id)
redis.call('ZREM', key.tasks_in(task.team, task.state), task.id)
if task.requester then redis.call('ZREM', key.tasks(task.requester), task.id) end
for n = 1, tonumber(task.attempts) do
  redis.call('ZREM', key.tasks(cjson.decode(task['attempt:' .. n]).device), task.id)
end
tally(key.task_counts(task.team), 'bytes', -task.bytes)
unschedule('task_retention', task.id)
redis.call('UNLINK', key.task_events(task.id))
delete_record(task)
if args.actor then announce_task(task, 'task.deleted', args.actor) end

-- args: task
-- returns: its description, or nil
--flags no-writes
--include tasks/describe

return describe(load_record(key.task(args.task)))

"""A thread's id is `team:channel:digest`, so its keys go when its team does."""

from routing.store.layout import Key, Timer

CHANNEL = Key("channel", "(channel) hash, with its settings encrypted", "the channel is deleted")
CHANNELS = Key("channels", "(team) index of channels", "it is empty")
LINK_CODE = Key("link_code", "(team, the code's hash) hash: its user, and who has used it")
HEARD = Key("heard", "(team, channel, digest of a message's id) string: it has been stored")
TOLD = Key("told", "(team, channel, digest of a sender) string: when a stranger was told to link")

INBOX = Key("chat_inbox", "(thread) list: messages not yet acted on")
THREAD = Key("chat_thread", "(thread) hash: the conversation, and its version")

OUTBOX = Key("chat_outbox", "(thread) sorted set: the keys of the replies owed, in order")
OWED = Key("chat_owed", "(thread) hash: the latest reply for each of those keys")
SENT = Key("chat_sent", "(thread) hash: the provider's ids of messages that may yet be edited")
TRYING = Key("chat_trying", "(thread) hash: how far the first reply has got, and who has it")
SENDING = Key("chat_sending", "(team, channel) sorted set: threads being sent to, by lease end")
PAUSED = Key("chat_paused", "(team, channel) string: until when the provider wants no requests")

THREAD_CHECKS = Timer("thread_checks", "commands", "threads whose work is due another look")
REPLIES = Timer("replies", "commands", "threads that are owed a reply")

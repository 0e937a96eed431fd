from routing.store.layout import Key

SIGN_IN_LINK = Key("sign_in_link", "(id, which is the link's hash) string: an API key's id")
SIGNED_OUT = Key("signed_out", "(sign-in) string: set until its cookie would have expired")

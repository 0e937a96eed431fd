gateway: outrider gateway --host ${OUTRIDER_HOST:-0.0.0.0} --port $PORT
dispatcher: OUTRIDER_METRICS_PORT=$PORT outrider worker dispatcher
redelivery: OUTRIDER_METRICS_PORT=$PORT outrider worker redelivery
commands: OUTRIDER_METRICS_PORT=$PORT outrider worker commands
flower: outrider flower --port $PORT

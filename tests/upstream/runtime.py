"""Stands between the stock daemon and one of upstream's fake runtimes: `runtime.py DIR FAKE ARGS`.

The fakes answer at once and never ask for approval. This passes everything through, but holds a
turn's last frame while DIR/hold exists, and first asks for approval as Claude Code does when it is
given a permission tool. What the runtime is told is copied to DIR/heard. Each run leaves DIR/N.pid.
"""

import json
import os
import sys
import threading
import time
from pathlib import Path
from subprocess import PIPE, Popen

folder, fake, arguments = Path(sys.argv[1]), sys.argv[2], sys.argv[3:]
if "--version" in arguments or "auth" in arguments:
    os.execvp("node", ["node", fake, *arguments])
(folder / f"{os.getpid()}.pid").touch()
runtime = Popen(["node", fake, *arguments], stdin=PIPE, stdout=PIPE, bufsize=0)


def pass_input():
    for line in sys.stdin.buffer:
        with (folder / "heard").open("ab") as heard:
            heard.write(line)
        runtime.stdin.write(line)
    os._exit(0)


def is_approved():
    config = Path(arguments[arguments.index("--mcp-config") + 1])
    (server,) = json.loads(config.read_text())["mcpServers"].values()
    tool = arguments[arguments.index("--permission-prompt-tool") + 1].split("__")[-1]
    call = {"name": tool, "arguments": {"tool_name": "Bash", "input": {"command": "make clean"}}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    command, env = [server["command"], *server["args"]], os.environ | server["env"]
    asking = Popen(command, env=env, stdin=PIPE, stdout=PIPE, bufsize=0)
    asking.stdin.write(json.dumps(request).encode() + b"\n")
    answer = json.loads(asking.stdout.readline())["result"]["content"][0]["text"]
    asking.kill()
    return json.loads(answer)["behavior"] == "allow"


def end_turn(frame):
    if "--permission-prompt-tool" in arguments and not is_approved():
        return
    while (folder / "hold").exists():
        time.sleep(0.02)
    os.write(1, frame)


threading.Thread(target=pass_input, daemon=True).start()
for frame in runtime.stdout:
    if json.loads(frame)["type"] in ("result", "agent_end", "agent_settled"):
        threading.Thread(target=end_turn, args=[frame], daemon=True).start()
    else:
        os.write(1, frame)

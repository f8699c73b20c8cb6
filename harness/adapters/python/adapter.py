"""A starter adapter. Put your compiler in `compile_source`, then run: dil test --adapter "python3 adapter.py"

Standard output is for replies: log to sys.stderr. The protocol is in docs/adapters.md.
"""

import json
import re
import sys
import traceback
from typing import Any

Json = dict[str, Any]


def compile_source(params: Json) -> Json:
    """A stand-in that knows only paragraphs."""
    paragraphs = [text.strip() for text in re.split(r"\n\s*\n", params["source"]) if text.strip()]
    nodes = ",".join(f'__dil.jsx("text",null,constants[{index}])' for index in range(len(paragraphs)))
    root = f"()=>{{const constants=DIL.useConstants();return [{nodes}]}}"
    return {"code": f"DIL.render(__dil.jsx({root},null));", "constants": dict(enumerate(paragraphs))}


def hello(_params: Json) -> Json:
    return {"protocol": 1, "name": "python-starter", "version": "0.1.0", "language": "Python", "stages": ["compile"]}


METHODS = {"hello": hello, "compile": compile_source}

# Bytes, since requests are UTF-8 whatever the locale.
for line in sys.stdin.buffer:
    request = json.loads(line)
    answer = METHODS.get(request["method"])
    reply: Json
    try:
        reply = {"result": answer(request["params"])} if answer else {"unsupported": request["method"]}
    except Exception as error:
        reply = {"error": f"{error!r}\n{traceback.format_exc()}"}
    print(json.dumps({"id": request["id"], **reply}), flush=True)

"""Answers DNS queries from a JSON file of names and their addresses, until its input closes.

Usage: name_server.py ADDRESS FILE
"""

import json
import sys
from pathlib import Path

from dnslib import QTYPE, RCODE, RR, A
from dnslib.server import DNSLogger, DNSServer


class Resolver:
    def __init__(self, file):
        self._file = file

    def resolve(self, request, _handler):
        reply = request.reply()
        addresses = json.loads(self._file.read_text()).get(str(request.q.qname).rstrip("."))
        if addresses is None:
            reply.header.rcode = RCODE.NXDOMAIN
        elif request.q.qtype == QTYPE.A:
            reply.add_answer(*(RR(request.q.qname, rdata=A(address)) for address in addresses))
        return reply


if __name__ == "__main__":
    silent = DNSLogger(logf=lambda _: None)
    DNSServer(Resolver(Path(sys.argv[2])), address=sys.argv[1], logger=silent).start_thread()
    print("listening", flush=True)
    sys.stdin.read()

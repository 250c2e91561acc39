"""usage: shared_ports.py UID PORT4 PORT6

Run as root. Each case has one of root's sockets share its port with others, and sends its own name as if from that socket.
"""
import os
import socket
import struct
import sys
from socket import AF_INET, AF_INET6, SOCK_DGRAM

IP_PKTINFO = 8
STRANGER, PORT4, PORT6 = map(int, sys.argv[1:])
held: list[socket.socket] = []


def bind(uid: int, host: str, port: int) -> socket.socket:
    os.seteuid(uid)
    line = socket.socket(AF_INET6 if ":" in host else AF_INET, SOCK_DGRAM)
    os.seteuid(0)
    line.bind((host, port))
    held.append(line)
    return line


def send(line: socket.socket, name: str) -> None:
    """Names loopback's usual address as the source, which any socket may."""
    if line.family == AF_INET:
        source = (socket.IPPROTO_IP, IP_PKTINFO, struct.pack("i4s4x", 0, socket.inet_aton("127.0.0.1")))
        line.sendmsg([name.encode()], [source], 0, ("127.0.0.1", PORT4))
    else:
        source = (socket.IPPROTO_IPV6, socket.IPV6_PKTINFO, socket.inet_pton(AF_INET6, "::1") + bytes(4))
        line.sendmsg([name.encode()], [source], 0, ("::1", PORT6))


bind(0, "127.0.0.1", 7301)
send(bind(STRANGER, "127.0.0.9", 7301), "forged-by-a-later-socket")

earlier = bind(STRANGER, "127.0.0.9", 7302)
bind(0, "127.0.0.1", 7302)
send(earlier, "forged-by-an-earlier-socket")

bind(0, "127.0.0.1", 7303)
for i in range(200):
    bind(0, f"127.0.1.{i}", 7303)
send(bind(STRANGER, "127.0.0.9", 7303), "forged-behind-a-crowd")

bind(0, "::1", 7304)
send(bind(STRANGER, "2001:db8::1", 7304), "forged-over-ipv6")

bind(0, "127.0.0.8", 7305)
own = bind(0, "127.0.0.1", 7305)
bind(0, "127.0.0.9", 7305)
send(own, "root-beside-root")

bind(STRANGER, "127.0.0.9", 53)
send(bind(0, "127.0.0.1", 53), "root-on-a-privileged-port")

send(bind(0, "::1", 7306), "root-alone")

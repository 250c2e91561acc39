"""usage: sockets.py serve NAME FIRST_PORT | call NAME FIRST_PORT [PATIENT...]

A server notes who it hears from at each place. A caller tries them all, and waits for an answer only at the patient places.
"""
import os
import selectors
import socket
import struct
import sys
from socket import AF_INET, AF_INET6, AF_UNIX, SOCK_DGRAM, SOCK_STREAM

IP_PKTINFO = 8

# Each has a family, a type, the address that is bound, and the one that is called.
PLACES = {
    "tcp4": (AF_INET, SOCK_STREAM, "127.0.0.1", "127.0.0.1"),
    "tcp4-other": (AF_INET, SOCK_STREAM, "127.3.2.1", "127.3.2.1"),
    "tcp4-by-zeros": (AF_INET, SOCK_STREAM, "127.0.0.1", "0.0.0.0"),
    "tcp4-with-options": (AF_INET, SOCK_STREAM, "127.0.0.1", "127.0.0.1"),
    "tcp6": (AF_INET6, SOCK_STREAM, "::1", "::1"),
    "tcp6-mapped": (AF_INET6, SOCK_STREAM, "::ffff:127.0.0.1", "::ffff:127.0.0.1"),
    "udp4": (AF_INET, SOCK_DGRAM, "127.0.0.1", "127.0.0.1"),
    "udp4-unconnected": (AF_INET, SOCK_DGRAM, "127.0.0.53", "127.0.0.53"),
    "udp6": (AF_INET6, SOCK_DGRAM, "::1", "::1"),
    "udp6-unconnected": (AF_INET6, SOCK_DGRAM, "::1", "::1"),
    "udp6-mapped": (AF_INET6, SOCK_DGRAM, "::ffff:127.0.0.1", "::ffff:127.0.0.1"),
    "tcp4-wildcard": (AF_INET, SOCK_STREAM, "0.0.0.0", "127.0.0.1"),
    "tcp6-wildcard": (AF_INET6, SOCK_STREAM, "::", "::1"),
    "udp4-wildcard": (AF_INET, SOCK_DGRAM, "0.0.0.0", "127.0.0.1"),
    "udp6-wildcard": (AF_INET6, SOCK_DGRAM, "::", "::1"),
    "tcp4-routable": (AF_INET, SOCK_STREAM, "192.0.2.1", "192.0.2.1"),
    "tcp6-routable": (AF_INET6, SOCK_STREAM, "2001:db8::1", "2001:db8::1"),
    "udp4-routable": (AF_INET, SOCK_DGRAM, "192.0.2.1", "192.0.2.1"),
    "file": (AF_UNIX, SOCK_STREAM, os.path.dirname(__file__) + "/", os.path.dirname(__file__) + "/"),
    "abstract": (AF_UNIX, SOCK_STREAM, "\0", "\0"),
    "abstract-datagram": (AF_UNIX, SOCK_DGRAM, "\0", "\0"),
}


def address(family, host, port):
    return "%splace-%d" % (host, port) if family == AF_UNIX else (host, port)


def serve(name, first):
    os.umask(0)
    selector = selectors.DefaultSelector()
    for port, (place, (family, kind, host, _)) in enumerate(PLACES.items(), first):
        server = socket.socket(family, kind)
        server.bind(address(family, host, port))
        if kind == SOCK_STREAM:
            server.listen()
        selector.register(server, selectors.EVENT_READ, place)
    with socket.socket(family, kind) as own:
        own.sendto(name.encode(), address(family, host, port))
    print("serving", flush=True)
    while True:
        for key, _ in selector.select():
            server = key.fileobj
            if server.type == SOCK_STREAM:
                line, _ = server.accept()
                caller, peer = line.recv(99), None
            else:
                caller, peer = server.recvfrom(99)
            print(key.data, "hears", caller.decode(), flush=True)
            if server.type == SOCK_STREAM:
                line.close()
            elif peer and peer != server.getsockname():
                server.sendto(b"ok", peer)


def claim_servers_address(name, host, port):
    """Sends a datagram whose source is the server's own socket."""
    with socket.socket(AF_INET, SOCK_DGRAM) as line:
        line.bind(("127.0.0.9", port))
        source = struct.pack("i4s4x", 0, socket.inet_aton(host))
        line.sendmsg([name.encode()], [(socket.IPPROTO_IP, IP_PKTINFO, source)], 0, (host, port))


def call(name, first, patient):
    held = []
    for port, (place, (family, kind, _, host)) in enumerate(PLACES.items(), first):
        line = socket.socket(family, kind)
        held.append(line)
        line.setsockopt(socket.SOL_SOCKET, socket.SO_PRIORITY, 1)  # which must not pass for the host's
        line.setblocking(place in patient)
        if place == "tcp4-with-options":  # which move the ports
            line.setsockopt(socket.IPPROTO_IP, socket.IP_OPTIONS, b"\1\1\1\0")
        if place == "udp4" and place not in patient:
            claim_servers_address(name, host, port)
        try:
            if place.endswith("-unconnected"):
                line.bind(("127.0.0.1" if family == AF_INET else "::1", 0))
                line.sendto(name.encode(), (host, port))
            else:
                connect(line, address(family, host, port))
                line.send(name.encode())
        except PermissionError:
            print(place, "refuses", name, flush=True)
            continue
        except BlockingIOError:
            continue
        if place in patient and place != "abstract-datagram":  # whose caller has no name to answer to
            line.recv(9)
    print("called", flush=True)


def connect(line, server):
    try:
        line.connect(server)
    except BlockingIOError:
        pass


if sys.argv[1] == "serve":
    serve(sys.argv[2], int(sys.argv[3]))
else:
    call(sys.argv[2], int(sys.argv[3]), sys.argv[4:])

"""usage: sockets.py serve NAME FIRST_PORT | call NAME FIRST_PORT [PATIENT...]

A server notes who it hears from at each place. A caller tries them all, and waits for an answer only at the patient places.
"""
import selectors
import socket
import sys
from socket import AF_INET, AF_INET6, AF_UNIX, SOCK_DGRAM, SOCK_STREAM

# Each has a family, a type, the address that is bound, and the one that is called.
PLACES = {
    "tcp4": (AF_INET, SOCK_STREAM, "127.0.0.1", "127.0.0.1"),
    "tcp4-other": (AF_INET, SOCK_STREAM, "127.3.2.1", "127.3.2.1"),
    "tcp4-by-zeros": (AF_INET, SOCK_STREAM, "127.0.0.1", "0.0.0.0"),
    "tcp6": (AF_INET6, SOCK_STREAM, "::1", "::1"),
    "tcp6-mapped": (AF_INET6, SOCK_STREAM, "::ffff:127.0.0.1", "::ffff:127.0.0.1"),
    "udp4": (AF_INET, SOCK_DGRAM, "127.0.0.1", "127.0.0.1"),
    "udp6": (AF_INET6, SOCK_DGRAM, "::1", "::1"),
    "udp6-mapped": (AF_INET6, SOCK_DGRAM, "::ffff:127.0.0.1", "::ffff:127.0.0.1"),
    "tcp4-wildcard": (AF_INET, SOCK_STREAM, "0.0.0.0", "127.0.0.1"),
    "tcp6-wildcard": (AF_INET6, SOCK_STREAM, "::", "::1"),
    "udp4-wildcard": (AF_INET, SOCK_DGRAM, "0.0.0.0", "127.0.0.1"),
    "udp6-wildcard": (AF_INET6, SOCK_DGRAM, "::", "::1"),
    "tcp4-routable": (AF_INET, SOCK_STREAM, "192.0.2.1", "192.0.2.1"),
    "tcp6-routable": (AF_INET6, SOCK_STREAM, "2001:db8::1", "2001:db8::1"),
    "udp4-routable": (AF_INET, SOCK_DGRAM, "192.0.2.1", "192.0.2.1"),
    "abstract": (AF_UNIX, SOCK_STREAM, None, None),
}


def address(host, port):
    return (host, port) if host else "\0place-%d" % port


def serve(name, first):
    selector = selectors.DefaultSelector()
    for port, (place, (family, kind, host, _)) in enumerate(PLACES.items(), first):
        server = socket.socket(family, kind)
        server.bind(address(host, port))
        if kind == SOCK_STREAM:
            server.listen()
        selector.register(server, selectors.EVENT_READ, place)
    with socket.socket(AF_UNIX) as own:
        own.connect(address(None, port))
        own.send(name.encode())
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
            if peer:
                server.sendto(b"ok", peer)
            else:
                line.close()


def call(name, first, patient):
    held = []
    for port, (place, (family, kind, _, host)) in enumerate(PLACES.items(), first):
        line = socket.socket(family, kind)
        held.append(line)
        line.setsockopt(socket.SOL_SOCKET, socket.SO_PRIORITY, 1)  # which must not pass for the host's
        line.setblocking(place in patient)
        try:
            line.connect(address(host, port))
        except PermissionError:
            print(place, "refuses", name, flush=True)
            continue
        except BlockingIOError:
            pass
        try:
            line.send(name.encode())
        except BlockingIOError:
            continue
        if place in patient:
            line.recv(9)
    print("called", flush=True)


if sys.argv[1] == "serve":
    serve(sys.argv[2], int(sys.argv[3]))
else:
    call(sys.argv[2], int(sys.argv[3]), sys.argv[4:])

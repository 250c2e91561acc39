# What a container can reach on its own host, and who can reach it. scenarios/host/network has what depends on the kernel.

- name: its own sockets, from a process in another session
  script: |
    /usr/bin/python3 -IS - <<'END'
    import os
    from socket import *
    for family, address in (AF_INET, ("127.0.0.1", 0)), (AF_INET6, ("::1", 0)), (AF_UNIX, ""):
        for kind in SOCK_STREAM, SOCK_DGRAM:
            server = socket(family, kind)
            server.bind(address)
            if kind == SOCK_STREAM:
                server.listen()
            if os.fork() == 0:
                os.setsid()
                line = socket(family, kind)
                line.connect(server.getsockname())
                line.send(b"heard")
                os._exit(0)
            if os.wait()[1] == 0:
                print(family.name, kind.name, (server.accept()[0] if kind == SOCK_STREAM else server).recv(9).decode())
    END
- name: a call that nothing listens for
  script: |
    /usr/bin/python3 -IS - <<'END'
    import errno
    from socket import *
    for family, address in (AF_INET, ("127.0.0.1", 0)), (AF_INET6, ("::1", 0)), (AF_UNIX, ""):
        deaf = socket(family)
        deaf.bind(address)
        print(family.name, errno.errorcode[socket(family).connect_ex(deaf.getsockname())])
    END
- name: a socket's priority stays its own
  script: |
    /usr/bin/python3 -IS - <<'END'
    from socket import *
    server, line = create_server(("127.0.0.1", 0)), socket()
    line.setsockopt(SOL_SOCKET, SO_PRIORITY, 3)
    line.connect(server.getsockname())
    print([end.getsockopt(SOL_SOCKET, SO_PRIORITY) for end in (server, line, server.accept()[0])])
    END
- {name: the node's own port, script: "can connect eval ': <>/dev/tcp/$NM_HOST/$NM_PORT'"}
- name: the host's accounts at a port on loopback
  env: {ADDRESS: 127.0.0.1}
  script: &listen |
    /usr/bin/python3 -IS - "$logs" <<'END'
    import os, socket, sys
    server, caller = socket.socket(type=socket.SOCK_DGRAM), ""
    server.bind((os.environ["ADDRESS"], 0))
    print(server.getsockname()[1], file=open(sys.argv[1] + "/port", "w"), end="", flush=True)
    open(sys.argv[1] + "/ready", "w").close()
    while caller != "root":
        caller = server.recv(9).decode()
        print(caller)
    os.remove(sys.argv[1] + "/port")
    END
  steps: &calls [await ready, call daemon, call root]
  differs:
    Loopback and abstract sockets: {log stdout: "root\n"}
- {name: the host's accounts at a port on all addresses, env: {ADDRESS: 0.0.0.0}, script: *listen, steps: *calls}

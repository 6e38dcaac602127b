"""Small servers of video on loopback, each for the length of one test."""

import base64
import re
import socket
import ssl
import struct
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import av

HTTP_OK = b"HTTP/1.0 200 OK\r\n\r\n"


@contextmanager
def serving(*replies, tls=None):
    """Give each client the next reply, bytes or a function of its socket, and yield the address.

    The port stays bound to the end. Clients beyond the last reply are hung up on.
    """
    done, waiting = threading.Event(), list(replies)

    def serve():
        while not done.is_set():
            with suppress(OSError), server.accept()[0] as plain:
                plain.settimeout(10)
                with tls.wrap_socket(plain, server_side=True) if tls else plain as client:
                    reply = waiting.pop(0) if waiting else b""
                    reply(client) if callable(reply) else client.sendall(reply)
                    client.shutdown(socket.SHUT_WR)
                    hold(client)  # closing with a request unread would reset the connection

    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(0.05)
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield f"127.0.0.1:{server.getsockname()[1]}"
        finally:
            done.set()
            thread.join()


def hold(client):
    """Stay silent until the client hangs up."""
    while client.recv(4096):
        pass


def then_silent(data):
    return lambda client: (client.sendall(data), hold(client))


def after(seconds, reply):
    """A server that takes a while to come back."""
    return lambda client: (
        time.sleep(seconds),
        reply(client) if callable(reply) else client.sendall(reply),
    )


def certificate(folder, host="IP:127.0.0.1"):
    """Make a self-signed certificate. Return its file, and a server's context with it."""
    folder.mkdir()
    pem, key = folder / "certificate.pem", folder / "key.pem"
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test"
    )
    names = ["-addext", f"subjectAltName={host}"]
    subprocess.run([*command.split(), *names, "-out", pem, "-keyout", key], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem, key)
    return pem, context


def rtsp(path, transport, *, length=None, offers=("TCP", "UDP")):
    """Return a reply that plays an H.264 file in MPEG-TS, whose pictures arrive only over `transport`.

    Another transport that it `offers` is agreed to and stays silent, as behind a firewall.
    """
    sets, datagrams = _rtp(path)
    description = (
        f"v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=test\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\n"
        f"a=range:npt=0-{length or ''}\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n"
        f"a=fmtp:96 packetization-mode=1;sprop-parameter-sets={sets}\r\na=control:video\r\n"
    )

    def reply(client):
        with socket.socket(type=socket.SOCK_DGRAM) as udp:
            udp.bind(("127.0.0.1", 0))
            while request := client.recv(4096).decode("latin-1"):
                status, headers, body = "200 OK", "Session: 1\r\n", ""
                if request.startswith("DESCRIBE"):
                    body = description
                elif request.startswith("SETUP"):
                    asked = re.search(r"Transport: (.*)\r", request)[1]
                    chosen = "TCP" if "/TCP" in asked else "UDP"
                    own = f";server_port={udp.getsockname()[1]}" if chosen == "UDP" else ""
                    headers += f"Transport: {asked}{own}\r\n"
                    status = status if chosen in offers else "461 Unsupported Transport"
                number = re.search(r"CSeq: \d+", request)[0]
                reply = f"RTSP/1.0 {status}\r\n{number}\r\n{headers}Content-Length: {len(body)}\r\n\r\n{body}"
                client.sendall(reply.encode())
                if request.startswith("PLAY") and chosen == transport == "TCP":
                    return client.sendall(b"".join(b"$\0" + len(d).to_bytes(2) + d for d in datagrams))
                if request.startswith("PLAY") and chosen == transport:
                    for datagram in datagrams:
                        udp.sendto(datagram, ("127.0.0.1", int(re.search(r"client_port=(\d+)", asked)[1])))
                    return hold(client)

    return reply


def _rtp(path):
    """Return the parameter sets, and an RTP packet for each unit of the stream."""
    datagrams, sets = [], {}
    with av.open(path) as file:
        for packet in file.demux(video=0):
            units = [unit.rstrip(b"\0") for unit in bytes(packet).split(b"\0\0\1")[1:]]
            for unit in units:
                if unit[0] & 31 in (7, 8):
                    sets[unit[0]] = base64.b64encode(unit).decode()
                kind = 96 | 128 * (unit is units[-1])
                datagrams.append(struct.pack(">BBHII", 128, kind, len(datagrams), packet.pts, 1) + unit)
    return ",".join(sets.values()), datagrams

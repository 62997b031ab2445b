"""A small OpenID Connect provider on loopback, which signs in whoever the test names."""

import json
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT = "undertold"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = RSAKey.generate_key(2048, {"kid": "one"})
        self.claims, self.nonce = {}, ""

    def settings(self, origin, *allowed):
        return (
            f'[auth]\nredirect_uri = "{origin}/oauth2callback"\ncookie_secret = "{"s" * 40}"\nclient_id = "{CLIENT}"\n'
            f'client_secret = "secret"\nserver_metadata_url = "{self.url}/metadata"\n'
            f"[undertold]\nallow = {json.dumps(allowed)}\n"
        )


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, asked = self.server, urlsplit(self.path)
        if asked.path == "/authorize":
            query = dict(parse_qsl(asked.query))
            provider.nonce = query["nonce"]
            back = f"{query['redirect_uri']}?{urlencode({'code': 'code', 'state': query['state']})}"
            return self._send({}, 302, Location=back)
        if asked.path == "/keys":
            return self._send({"keys": [provider.key.as_dict(private=False)]})
        places = {"issuer": "", "authorization_endpoint": "/authorize", "token_endpoint": "/token", "jwks_uri": "/keys"}
        return self._send({name: provider.url + path for name, path in places.items()})

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        provider, now = self.server, int(time.time())
        claims = {"iss": provider.url, "aud": CLIENT, "sub": "1", "iat": now, "exp": now + 600, "nonce": provider.nonce}
        signed = jwt.encode({"alg": "RS256", "kid": "one"}, claims | provider.claims, provider.key)
        self._send({"access_token": "access", "token_type": "Bearer", "id_token": signed})

    def _send(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def providing():
    with Provider() as provider:
        Thread(target=provider.serve_forever, args=[0.05], daemon=True).start()
        yield provider
        provider.shutdown()

"""Turn a request into a visit, and its answer into a response. All of it needs the login."""

import asyncio
import getpass
import os
import secrets
from urllib.parse import quote

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.utils import url_path_join
from tornado import httputil, web

from minne_grader.limits import MB
from minne_grader.page.desk import MAX_UPLOAD, Desk
from minne_grader.page.serving import answer
from minne_grader.page.visit import Redirect, Screen, Visit

# A page of feedback or a report runs in no origin at all.
POLICY_OF_A_FILE = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"


class ScreenHandler(JupyterHandler):
    auth_resource = "minne"

    def initialize(self, desk: Desk, screen: Screen) -> None:
        self.desk, self.screen = desk, screen

    @property
    def content_security_policy(self) -> str:
        """A script on this origin can start a kernel, so only the page's own one may run."""
        own = f"'nonce-{self.nonce}'"
        return (
            f"default-src 'none'; script-src {own}; style-src {own}; img-src data:; "
            "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
        )

    @property
    def nonce(self) -> str:
        return str(vars(self).setdefault("_nonce", secrets.token_urlsafe(16)))

    @web.authenticated
    @authorized
    async def get(self) -> None:
        await self._answer(is_post=False)

    @web.authenticated
    @authorized
    async def post(self) -> None:
        await self._answer(is_post=True)

    async def _answer(self, is_post: bool) -> None:
        is_on_hub = "JUPYTERHUB_USER" in os.environ
        visit = Visit(
            self.desk,
            self.screen,
            base=self.base_url,
            fields={
                name: [value.decode(errors="replace") for value in values]
                for name, values in self.request.arguments.items()
            },
            files={
                name: [(file.filename, file.body) for file in files if file.filename]
                for name, files in self.request.files.items()
            },
            is_post=is_post,
            user=self.current_user.username if is_on_hub else getpass.getuser(),
            xsrf=self.xsrf_token.decode(),
            nonce=self.nonce,
        )
        # One at a time, and beside the server's own thread.
        worker = self.desk.worker if self.screen.waits_its_turn else None
        response = await asyncio.get_running_loop().run_in_executor(worker, answer, visit)
        self.set_header("Cache-Control", "no-store")
        if isinstance(response, Redirect):
            self.redirect(response.url, status=303)
            return
        self.set_status(response.status)
        self.set_header("Content-Type", response.type)
        if not response.is_ours:
            self.set_header("Content-Security-Policy", POLICY_OF_A_FILE)
        if response.name:
            self.set_header(
                "Content-Disposition", f"attachment; filename*=UTF-8''{quote(response.name)}"
            )
        self.write(response.data)


@web.stream_request_body
class UploadHandler(ScreenHandler):
    """It sees the size before the file arrives."""

    async def prepare(self, **options: bool) -> None:
        self.chunks: list[bytes] = []
        await super().prepare(**options)
        if self._finished:
            return
        if not self.current_user:
            raise web.HTTPError(403)
        if int(self.request.headers.get("Content-Length", 0)) > MAX_UPLOAD:
            self.set_status(413)
            self.set_header("Content-Type", "text/plain; charset=utf-8")
            await self.finish(
                f"An upload may be at most {MAX_UPLOAD // MB} MB. Nothing was stored."
            )

    def data_received(self, chunk: bytes) -> None:
        self.chunks.append(chunk)

    @web.authenticated
    @authorized
    async def get(self) -> None:
        self.redirect(url_path_join(self.base_url, "minne", self.screen.name))

    @web.authenticated
    @authorized
    async def post(self) -> None:
        request, kind = self.request, self.request.headers.get("Content-Type", "")
        httputil.parse_body_arguments(kind, b"".join(self.chunks), request.arguments, request.files)
        self.chunks.clear()
        await self._answer(is_post=True)

"""The page as an extension of Jupyter's server, beside JupyterLab and formgrader."""

import os
import warnings
from pathlib import Path
from typing import Any

from jupyter_server.extension.application import ExtensionApp
from jupyter_server.utils import JupyterServerAuthWarning
from traitlets import Unicode

from minne_grader import kit
from minne_grader.classroom.layout import is_class_folder
from minne_grader.page.desk import Desk
from minne_grader.page.handlers import ScreenHandler, UploadHandler
from minne_grader.page.routes import SCREENS


class Page(ExtensionApp):
    name = "minne"
    extension_url = "/minne/"
    folder = Unicode("", help="The class folder. Without one, the page offers to make it.").tag(
        config=True
    )
    desk: Desk

    @classmethod
    def get_extension_package(cls) -> str:
        return __name__

    def initialize_handlers(self) -> None:
        assert self.serverapp
        self.desk = Desk(Path(self.serverapp.root_dir), Path(self.folder) if self.folder else None)
        for name, screen in SCREENS.items():
            options = {"desk": self.desk, "screen": screen}
            self.handlers.append((f"/minne/{name}", ScreenHandler, options))
            if screen.takes_files:
                self.handlers.append((f"/minne/{name}/upload", UploadHandler, options))

    async def stop_extension(self) -> None:
        self.desk.close()


def _jupyter_server_extension_points() -> list[dict[str, Any]]:
    return [{"module": __name__, "app": Page}]


def serve(folder: Path | None, port: int, base_url: str, open_browser: bool) -> None:
    if folder is None and is_class_folder(Path()):
        folder = Path()
    folder = folder.resolve() if folder else None
    if folder and is_class_folder(folder):
        os.chdir(folder)  # formgrader reads nbgrader_config.py from here
    elif folder and not folder.is_relative_to(Path.cwd()) and folder.parent.is_dir():
        os.chdir(folder.parent)  # so that JupyterLab can open its notebooks
    print("Starting the page ...", flush=True)
    os.environ["PATH"] = kit.path_with_scripts()
    options = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": port,
        "ServerApp.base_url": base_url,
        "ServerApp.root_dir": Path.cwd(),
        "ServerApp.open_browser": open_browser,
        "ServerApp.allow_unauthenticated_access": False,
        "ServerApp.allow_root": True,  # as in a container
        "ServerApp.log_level": "ERROR",  # the address would drown among other extensions' news
        "LabApp.log_level": "ERROR",
        "Page.open_browser": open_browser,
        "Page.folder": folder or "",
    }
    warnings.simplefilter("ignore", JupyterServerAuthWarning)  # about other extensions
    arguments = [f"--{name}={value}" for name, value in options.items()]
    server = Page.initialize_server(argv=arguments)  # type: ignore[no-untyped-call]
    token = server.identity_provider.token
    address = f"{server.connection_url}minne/" + (f"?token={token}" if token else "")
    print(f"The page is at {address}\nKeep this window open. Ctrl-C twice ends it.", flush=True)
    server.start()

"""A learner's first task, in a real JupyterLab."""

import pytest

from minne_grader import kit
from minne_grader.disk import write_files
from minne_grader.engine.planting import notebooks_with
from tests.support import NAMES, Notebooks

pytestmark = pytest.mark.slow


def test_fail_take_a_hint_fix_save_and_build_on_it(tmp_path, page, jupyterlab):
    from playwright.sync_api import expect

    folder = tmp_path / "course"
    write_files(folder, kit.files_under(kit.STARTER))
    address, token = jupyterlab(folder)

    def command(name, **arguments):
        page.evaluate(
            "([n, a]) => jupyterapp.commands.execute(n, a).then(() => 0)", [name, arguments]
        )

    def open_notebook(step):
        command("docmanager:open", path=NAMES[step])
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.ready")
        command("notebook:run-all-cells")

    def run(cell_id, source=None):
        """Type into a cell, run it with the keyboard, and return its output."""
        page.evaluate(
            """async id => {
                const notebook = jupyterapp.shell.currentWidget.content;
                notebook.activeCellIndex = notebook.widgets.findIndex(cell => cell.model.id === id);
                notebook.deselectAll();
                await notebook.scrollToItem(notebook.activeCellIndex);
            }""",
            cell_id,
        )
        panel = page.evaluate("jupyterapp.shell.currentWidget.id")
        cell = page.locator(f"#{panel} .jp-Cell.jp-mod-active")
        cell.locator(".cm-content").click()
        if source:
            page.keyboard.press("ControlOrMeta+a")
            page.keyboard.insert_text(source)
        page.keyboard.press("ControlOrMeta+Enter")
        return cell.locator(".jp-OutputArea")

    page.goto(f"{address}/lab?token={token}")
    page.wait_for_selector(".jp-Launcher")
    open_notebook(1)
    expect(run("task-1-1")).to_contain_text("not started")

    store = "answer-recordstore"
    run(store, Notebooks(notebooks_with("live-at-expiry")).cell(1, store)["source"])
    expect(run("task-1-1")).to_contain_text('hint("1.1")')
    expect(run("hint-1-1", 'hint("1.1")')).to_contain_text("1 of")
    run(store, Notebooks().cell(1, store)["source"])
    expect(run("task-1-1")).to_contain_text("passed")
    with page.expect_response(lambda r: r.request.method == "PUT" and NAMES[1] in r.url):
        page.keyboard.press("ControlOrMeta+s")

    open_notebook(2)
    work = Notebooks()
    set_up = next(cell for cell in work.cells(2) if "setup" in cell["metadata"].get("tags", []))
    expect(run(set_up["id"])).to_contain_text("read 01_records.ipynb, saved")
    for answer in ("answer-answer", "answer-answer_for"):
        run(answer, work.cell(2, answer)["source"])
    expect(run("task-2-2")).to_contain_text("passed")

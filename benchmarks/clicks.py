"""From a click to the paint of its whole result, in JupyterLab under Chromium."""

import statistics
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.browser.hosts import FLAGS, Lab, jupyter, serve
from tests.programs import chromium
from treewidget import TreeExplorer

from . import peers
from .shapes import SHAPES
from .tables import synthetic
from .timing import heading, race, race_heading, row, seconds

_SET_UP = f"""
import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r})
from benchmarks.shapes import SHAPES
from benchmarks.tables import synthetic
from treewidget import TreeExplorer
"""
# Resolves to the times at which `selector` matches, and at which every panel has caught up.
_TIME = """async ([target, selector]) => {
  const widget = document.querySelector(".tw");
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const start = performance.now();
  widget.querySelector(target).click();
  do await frame(); while (!widget.querySelector(selector));
  const first = performance.now() - start;
  while (widget.dataset.settled !== "true") await frame();
  return [first, performance.now() - start];
}"""
_PAN = """async () => {
  const viewport = document.querySelector(".tw-viewport");
  const frames = [];
  for (let i = 0, last = performance.now(); i < 120; i++) {
    viewport.dispatchEvent(new WheelEvent("wheel", { deltaX: i < 60 ? 40 : -40, bubbles: true }));
    await new Promise(requestAnimationFrame);
    frames.push(performance.now() - last);
    last = performance.now();
  }
  return frames;
}"""


def _time_clicks(lab):
    times = {"Select": [], "Split": [], "Prune": []}
    for node in lab.value("e.nodes().query('depth in (1, 2) and not is_leaf')['node'].tolist()"):
        card = f'[data-node="{node}"]'
        listed = f".tw-body:has({card}[aria-selected=true]) .tw-centre[aria-busy=false]"
        steps = {
            "Select": (card, listed),
            "Prune": (".tw-actions button:nth-child(3)", f"{card}:not([aria-expanded])"),
            "Split": (".tw-actions .tw-primary", f"{card}[aria-expanded]"),
        }
        for name, step in steps.items():
            times[name].append(lab.page.evaluate(_TIME, list(step)))
            lab.settle()
        lab.run("e.undo(); e.undo()")
    return times


def _time_prices(lab):
    lab.widget.locator(".tw-wins", has_text="wins").first.wait_for()
    for number in range(2, 7):
        lab.widget.locator("[role=listbox] [role=option]").first.click()
        lab.settle()
        option = f"[role=listbox] [role=option]:nth-child({number})"
        yield lab.page.evaluate(_TIME, [option, ".tw-price[aria-busy=false]"])[0]


def _judgement():
    heading("100,000 x 20", "Call")
    explorer = TreeExplorer(synthetic(100_000), "y")
    name = explorer.goodness_of_split(0)["variable"][1]
    for work, call in (
        ("price", partial(explorer.price, 0, name)),
        ("stability of the root, 100 resamples", partial(explorer.stability, 0)),
    ):
        row(work, f"{seconds(call) * 1000:.0f} ms")


@contextmanager
def _labs():
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as folder,
        serve(folder, jupyter) as server,
    ):
        browser = playwright.chromium.launch(executable_path=chromium(playwright), args=FLAGS)
        yield partial(Lab, browser, server)


def clicks_on_shapes():
    heading("Until every panel is painted", "Select", "Split", "Prune")
    options = "kind='probability', max_depth=None, cv=None, test=None"
    with _labs() as new_lab:
        for name in SHAPES:
            lab = new_lab()
            lab.open(_SET_UP + f"e = TreeExplorer(SHAPES[{name!r}](), 'y', {options}); e")
            lab.run("e.split(0); e.undo()")  # Loads the compiled code.
            medians = (np.median(each, axis=0)[1] for each in _time_clicks(lab).values())
            row(name, *(f"{each:.0f} ms" for each in medians))
            lab.close()


def clicks():
    _judgement()
    heading("Rows x 20", "Click", "Its result is painted", "Every panel is", "Slowest")
    with _labs() as new_lab:
        for n_rows in (100_000, 1_000_000):
            lab, sent = new_lab(), []
            lab.page.on(
                "websocket",
                lambda socket, sent=sent: socket.on(
                    "framereceived", lambda data: sent.append(len(data))
                ),
            )
            lab.open(_SET_UP + f"frame = synthetic({n_rows}); e = TreeExplorer(frame, 'y'); e")
            size = sum(sent)
            lab.run("e.split(0); e.undo()")  # Loads the compiled code.
            for name, times in _time_clicks(lab).items():
                first, whole = zip(*times, strict=True)
                figures = statistics.median(first), statistics.median(whole), max(whole)
                row(f"{n_rows:,}", name, *(f"{each:.0f} ms" for each in figures))
            lab.run("e.selected = 0")
            prices = list(_time_prices(lab))
            figures = f"{statistics.median(prices):.0f} ms", "", f"{max(prices):.0f} ms"
            row(f"{n_rows:,}", "Another variable, with its price", *figures)
            row(f"{n_rows:,}", "A new explorer sends", f"{size / 1e6:.2f} MB", "", "")
            if n_rows == 1_000_000:
                lab.run("e.configure(test=None, cv=None)")
                frames = sorted(lab.page.evaluate(_PAN))
                label = f"A frame of panning, {lab.value('e.tree.n_leaves'):,} leaves"
                row(f"{n_rows:,}", label, f"{frames[60]:.0f} ms", "", f"{frames[-1]:.0f} ms")
            lab.close()

    race_heading()
    frame = synthetic(1_000_000)
    fresh = [TreeExplorer(frame, "y", test=None, grow=False) for _ in range(3)]
    ours = seconds(lambda: fresh.pop().goodness_of_split(0), len(fresh))
    theirs = seconds(partial(peers.scikit_learn, frame, max_depth=1))
    race("The root's goodness list, 1,000,000 x 20", ours, "scikit-learn, depth 1", theirs)

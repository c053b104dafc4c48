"""Run axe, the accessibility checker, on a page."""

from minne_grader.sandbox.portable.fetching import from_npm

RUN = """async include => (await axe.run(include ? {include} : document)).violations
    .filter(fault => ["serious", "critical"].includes(fault.impact))
    .map(fault => `${fault.id}: ${fault.nodes[0].html.slice(0, 200)}`)"""


def serious_faults(page, *selectors):
    source = (from_npm("axe-core@4.10.3", "axe.min.js") / "axe.min.js").read_text("utf-8")
    page.evaluate(f"() => {{ {source} }}")
    return page.evaluate(RUN, [[selector] for selector in selectors] or None)

"""Opens the viewer's HTML in one browser that a script's tests share."""

import atexit
import functools

from browser import CHROMIUM, Browser
from viewer.reports import ReportTest

WIDTHS = (320, 480, 641, 768, 900, 901, 1024, 1280)
# What reaches out of its panel, and each file:line that is broken although a line could hold it.
MISFITS = """[...document.querySelectorAll("main :is(section, .answer) *")].filter((it) => {
    const panel = it.closest("section, .answer").getBoundingClientRect();
    const box = it.getBoundingClientRect();
    return box.width > 0 && (box.right > panel.right || box.left < panel.left);
  }).concat([...document.querySelectorAll(".place")].filter((it) => {
    const text = document.createTreeWalker(it, NodeFilter.SHOW_TEXT);
    const range = new Range();
    while (text.nextNode()) range.selectNode(text.currentNode);
    return range.toString().length < 25 && range.getClientRects().length > 1;
  })).map((it) => it.outerHTML.slice(0, 200))"""


@functools.cache
def shared_browser():
    browser = Browser()
    atexit.register(browser.close)
    return browser


class PageTest(ReportTest):
    def setUp(self):
        if not CHROMIUM:
            self.missing("chromium")
        super().setUp()
        self.page = shared_browser()

    def open(self, *options, **screen):
        self.show("-o", "run.html", *options)
        self.page.open(self.folder / "run.html", **screen)
        self.assertEqual(self.page.faults(), [])

    def tearDown(self):
        self.page.evaluate("0")  # so that all events have come
        self.assertEqual(self.page.faults(), [])
        requests = self.page.heard("Network.requestWillBeSent")
        self.assertEqual([one["request"] for one in requests if one["type"] != "Document"], [])

    def column(self, number):
        return self.page.each(f"#sites tr.row td:nth-child({number})")

    def routines(self):
        return self.page.each("#sites tr.row b")

    def focused(self):
        return self.page.evaluate("document.activeElement.textContent")

    def rows(self, section):
        return self.page.each(f"{section} tr.row", "[...it.cells].map((cell) => cell.textContent)")

    def assert_fits(self):
        """At every width, with every row and stack open."""
        self.page.each("tr.row [aria-expanded=false]", "it.click()")
        self.page.each("details", "it.open = true")
        for width in WIDTHS:
            self.page.resize(width)
            self.assertEqual(self.page.evaluate(MISFITS), [], width)
            self.assertEqual(self.page.each("html", "it.scrollWidth - it.clientWidth"), [0], width)

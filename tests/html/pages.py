"""Opens the viewer's HTML in one browser that a script's tests share."""

import atexit
import functools

from browser import CHROMIUM, Browser
from viewer.reports import ReportTest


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
        return self.page.each(f"tr.row td:nth-child({number})")

    def routines(self):
        return self.page.each("tr.row b")

    def focused(self):
        return self.page.evaluate("document.activeElement.textContent")

    def assert_fits(self):
        self.assertEqual(self.page.each("html, .scroll", "it.scrollWidth - it.clientWidth"), [0, 0])

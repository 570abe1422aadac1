"""The HTML as a file: what needs no browser."""

import argparse
import re

from support.job import main
from viewer.reports import Report, ReportTest
from viewer_scale import event_logs
from viewer_scale.generate import generate


class File(ReportTest):
    def test_the_extension_picks_it_and_it_names_nothing_outside(self):
        self.write(Report().finding())
        self.assertEqual(self.text("-o", "run.html"), "")
        page = (self.folder / "run.html").read_text()
        self.assertEqual(page, self.text("--format", "html"))
        self.assertEqual(re.findall(r"https?://[\w.]+|\bsrc=|<link|@import", page),
                         ["http://www.w3.org"])  # the name of SVG, never fetched

    def test_it_stops_growing_with_the_ranks(self):
        sizes = []
        for ranks in (128, 384):
            self.output = self.folder / str(ranks)
            generate(self.output, ranks)
            sizes.append(len(self.text("--format", "html")))
        self.assertLess(sizes[1], 1.2 * sizes[0])

    def test_a_traced_job_of_a_thousand_ranks_is_small(self):
        event_logs.generate(self.output, 1000, 1, argparse.Namespace(any_source=False, trace=True))
        page = self.text("--format", "html")
        self.assertEqual(page.count('"cells":'), 125)
        self.assertLess(len(page), 3e6)


if __name__ == "__main__":
    main()

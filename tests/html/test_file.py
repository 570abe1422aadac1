"""The HTML as a file: what needs no browser."""

import re

from support.job import main
from viewer.reports import Report, ReportTest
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


if __name__ == "__main__":
    main()

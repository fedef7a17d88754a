# SPDX-License-Identifier: GPL-2.0
"""Sphinx settings for "make docs"."""

project: str = "ipoib-ng"
primary_domain: str = "c"
highlight_language: str = "none"
html_show_copyright: bool = False
# Options such as --json keep their two dashes.
smartquotes: bool = False
# Tables, not pages: admin/performance.rst includes the summary.
exclude_patterns: list[str] = ["bench/*.rst"]

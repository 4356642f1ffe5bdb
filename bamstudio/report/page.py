"""Builds the HTML page that sets each published claim beside the computed value."""

import re
from html import escape

from bamstudio.core.files import asset
from bamstudio.core.version import __version__
from bamstudio.report.claims import VERDICTS, Chapter, Claim, Report, Section

PAGE = "index.html"
PICTURE_DPI = 250


def _claim(claim: Claim) -> str:
    computed = re.sub(r"(?<= )-(?=\d)", "−", escape(claim.computed)).replace("\n", "<br>")
    return (
        f"<tr><td>{escape(claim.published)}</td>"
        f"<td>{computed}<small>Test: {escape(claim.test)}.</small></td>"
        f'<td><span class="verdict {claim.verdict}">{VERDICTS[claim.verdict]}</span></td></tr>'
    )


def _section(section: Section) -> str:
    name, title = section.name, escape(section.title)
    links = "".join(f'<a href="{name}.{it}">{it.upper()}</a>' for it in ("pdf", "png", "csv"))
    head = "<thead><tr><th>The paper says</th><th>We compute</th><th>Verdict</th></tr></thead>"
    table = "\n".join(["<table>", head, *map(_claim, section.claims), "</table>"])
    return f"""<section id="{name}">
<header><h3>{title}</h3><span class="files">{links}</span></header>
<img src="{name}.png" alt="{title}. {escape(section.chart_grid.note)}">
{table if section.claims else ""}
</section>"""


def _contents(chapter: Chapter) -> str:
    def entry(section: Section) -> str:
        marks = "".join(
            f'<span class="mark {it.verdict}" title="{escape(it.published)}">'
            f"{VERDICTS[it.verdict][0]}</span>"
            for it in section.claims
        )
        return f'<li><a href="#{section.name}">{escape(section.title)}</a><span>{marks}</span></li>'

    entries = "".join(map(entry, chapter.sections))
    return f"<div><h4>{escape(chapter.authors)}</h4><ul>{entries}</ul></div>"


def _chapter(chapter: Chapter) -> str:
    heading = f"<h2>{escape(chapter.title)} <small>{escape(chapter.authors)}</small></h2>"
    return "\n".join([heading, *map(_section, chapter.sections)])


def page(report: Report) -> str:
    counts = "".join(
        f'<div class="{verdict}"><b>{count}</b>{VERDICTS[verdict]}</div>'
        for verdict, count in report.tally.items()
    )
    body = "\n".join(map(_chapter, report.chapters))
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Two papers, reproduced</title>
<style>
{asset("report.css").read_text(encoding="utf-8")}</style>
</head>
<body>
<h1>Two papers, reproduced</h1>
<p class="lead">Every figure and value here was computed by <code>bamstudio reproduce</code>.
The claims are in our words, and the tests are ours, since the papers give few numbers. Each test
is run on the paper's own setting, and a claim <i>agrees</i> only if it passes in every case that
it covers. What is true by construction is not tested.</p>
<p class="{"notice" if report.missing else "lead"}">{escape(report.data_notice)}</p>
<div class="tally">{counts}</div>
<nav>{"".join(map(_contents, report.chapters))}</nav>
{body}
<footer>BAM Studio {__version__}. Each PDF and PNG carries its settings and seed.</footer>
</body>
</html>
"""

"""Writing results so that users' text stays text: in CSV files, workbooks, LaTeX and Markdown."""

from loopcheck.outputs.latex import latex_document, latex_formula, latex_table, latex_text
from loopcheck.outputs.markdown import markdown_text
from loopcheck.outputs.spreadsheets import write_csv, write_workbook

__all__ = [
    "latex_document",
    "latex_formula",
    "latex_table",
    "latex_text",
    "markdown_text",
    "write_csv",
    "write_workbook",
]

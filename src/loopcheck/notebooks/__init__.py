"""Running a notebook, and turning what it showed into a page."""

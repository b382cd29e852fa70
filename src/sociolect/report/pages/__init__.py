"""Results as self-contained HTML pages."""

from sociolect.report.pages.writing import check_report_path, write_report

__all__ = ["check_report_path", "write_report"]

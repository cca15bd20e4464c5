"""Run with `pytest` once this package is installed."""

from pedspec_csv_format import FORMAT

from pedspec.backend.contract.format import FormatContract


class TestCsv(FormatContract):
    format = FORMAT

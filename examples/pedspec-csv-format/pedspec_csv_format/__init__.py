"""The declaration. `validate` loads it for every spec, so it imports nothing else."""

from pedspec.backend.declaration import Format

FORMAT = Format("csv", writer="pedspec_csv_format.table:CsvWriter", reader="pedspec_csv_format.table:CsvReader")

"""Print a hash of every picture, scan and label file of the reference specs: python tools/reference_hashes.py

Run it before and after a change that should leave the output as it is, and compare the two lists with `diff`.
"""

import hashlib
import tempfile
from pathlib import Path

import pedspec

if __name__ == "__main__":
    for spec in sorted(Path(__file__).with_name("reference").glob("*.yaml")):
        with tempfile.TemporaryDirectory() as folder:
            pedspec.compile(spec, folder, jobs=1)
            # The lock, the manifest and the report lie at the top, and name the code that made them.
            for path in sorted(Path(folder).glob("*/**/*.*")):
                print(hashlib.sha256(path.read_bytes()).hexdigest()[:16], spec.stem, path.relative_to(folder))

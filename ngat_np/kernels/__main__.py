"""python -m ngat_np.kernels: declare that the kernels agree with the readable files as they are."""

import re
from pathlib import Path

from ngat_np.kernels import mirrored
from ngat_np.kernels.runtime.sources import PACKAGE, fingerprint

if __name__ == "__main__":
    path, names = Path(mirrored.__file__), mirrored.edited()
    text = path.read_text("utf-8")
    for name in names:
        text = re.sub(f'"{name}": "\\w*"', f'"{name}": "{fingerprint(PACKAGE / name)}"', text)
    path.write_text(text, "utf-8")
    print(f"Renewed: {', '.join(names) or 'nothing'}. Now run: python -m pytest tests/kernels")

"""Sets nbdesk up in .venv/, where that is not done yet, and runs it.

python3 packaging/run.py [ARGUMENTS]         the app
python3 packaging/run.py test [ARGUMENTS]    the tests, with pytest
python3 packaging/run.py bundle [ARGUMENTS]  a folder in dist/ that runs without Python, with PyInstaller
"""

import sys

NEEDED = (3, 11)

# Old Pythons must be able to parse this file, so the rest is in another.
if sys.version_info < NEEDED:
    needed = ".".join(map(str, NEEDED))
    found = ".".join(map(str, sys.version_info[:2]))
    sys.exit("nbdesk needs Python " + needed + " or newer, and this is " + found + ".")
else:
    import launcher

    launcher.main(sys.argv[1:])

"""Sets nbdesk up in .venv/, where that is not done yet, and runs it.

python3 packaging/run.py [ARGUMENTS]         the app
python3 packaging/run.py test [ARGUMENTS]    the tests, with pytest
python3 packaging/run.py bundle [ARGUMENTS]  a folder in dist/ that runs without Python, with PyInstaller
"""

import sys

NEEDED = (3, 11)

# Old Pythons must be able to parse this file, so the rest is in another.
if sys.version_info < NEEDED:
    sys.exit("nbdesk needs Python {}.{} or newer, and this is {}.{}.".format(*(NEEDED + sys.version_info[:2])))
else:
    import launcher

    launcher.main(sys.argv[1:])

-- Format 1. A change here needs a migration, and a stored workspace of the new format among the tests.

CREATE TABLE IF NOT EXISTS counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;

-- Classes, rules, leans, sources and settings, as JSON under keys such as "class/3".
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID;

-- Arrays indexed by message id (labels, dates and so on), in pages that start with an XXH3 checksum.
CREATE TABLE IF NOT EXISTS pages (
    name TEXT NOT NULL, page INTEGER NOT NULL, revision INTEGER NOT NULL, data BLOB NOT NULL, UNIQUE (name, page)
);
CREATE INDEX IF NOT EXISTS pages_by_revision ON pages (revision);

-- Narrow, so that sorting a million messages reads little.
CREATE TABLE IF NOT EXISTS messages (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    subject_order TEXT NOT NULL,
    sender_order TEXT NOT NULL,
    source INTEGER NOT NULL, -- with the next two, where it is filed now
    folder TEXT NOT NULL,
    tags TEXT NOT NULL -- a line each
);
CREATE TABLE IF NOT EXISTS bodies (id INTEGER PRIMARY KEY, message BLOB NOT NULL); -- MessagePack

-- The packed tokens of `size` messages with consecutive ids.
CREATE TABLE IF NOT EXISTS blocks (first INTEGER PRIMARY KEY, size INTEGER NOT NULL, data BLOB NOT NULL);

-- The files of each source as they were when last read, and the last message of an mbox, to go on from.
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY,
    source INTEGER NOT NULL,
    path BLOB NOT NULL,
    size INTEGER,
    modified INTEGER,
    last_place INTEGER,
    last_digest BLOB,
    UNIQUE (source, path)
);

CREATE TABLE IF NOT EXISTS occurrences (
    message INTEGER NOT NULL,
    file INTEGER NOT NULL,
    folder TEXT NOT NULL,
    tags TEXT NOT NULL,
    place INTEGER NOT NULL, -- byte offset or row number
    cells BLOB, -- a table's original row, in MessagePack
    class TEXT, -- the label that this place gives
    standing INTEGER NOT NULL, -- how far that label can be trusted
    arrived INTEGER NOT NULL, -- the reading that found it here
    seen INTEGER, -- the last reading that did; NULL once it has left
    UNIQUE (message, file, folder)
);
CREATE INDEX IF NOT EXISTS occurrences_by_file ON occurrences (file);

-- History. A patch holds an entry, or part of an array, before and after.
CREATE TABLE IF NOT EXISTS steps (id INTEGER PRIMARY KEY AUTOINCREMENT, description TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0);
CREATE TABLE IF NOT EXISTS patches (step INTEGER NOT NULL, name TEXT NOT NULL, ids BLOB, before BLOB, after BLOB);
CREATE INDEX IF NOT EXISTS patches_by_step ON patches (step);
CREATE INDEX IF NOT EXISTS patches_of_entries ON patches (name, step) WHERE ids IS NULL;

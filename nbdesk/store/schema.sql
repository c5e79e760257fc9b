-- Format 2. A change here needs a step in workspace/upgrade/migrations.py.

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

-- The body of a row of numbers names its columns by one of these keys.
CREATE TABLE IF NOT EXISTS column_lists (key INTEGER PRIMARY KEY, names BLOB NOT NULL);

-- The packed tokens of `size` messages with consecutive ids.
CREATE TABLE IF NOT EXISTS blocks (first INTEGER PRIMARY KEY, size INTEGER NOT NULL, data BLOB NOT NULL);

-- The files of a source, or an account's folders. Only the source can read a cursor, which tells it where to go on.
CREATE TABLE IF NOT EXISTS parts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, source INTEGER NOT NULL, name BLOB NOT NULL, cursor BLOB, UNIQUE (source, name)
);

CREATE TABLE IF NOT EXISTS folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source INTEGER NOT NULL,
    name TEXT NOT NULL,
    use TEXT, -- such as 'inbox' or 'trash'
    first_seen INTEGER NOT NULL,
    former_name TEXT,
    is_listed INTEGER NOT NULL DEFAULT 0,
    note TEXT NOT NULL DEFAULT '',
    UNIQUE (source, name)
);

-- Where each message lies or lay. A reading is numbered by its time in milliseconds.
CREATE TABLE IF NOT EXISTS occurrences (
    message INTEGER NOT NULL,
    folder INTEGER NOT NULL,
    part INTEGER NOT NULL,
    place INTEGER NOT NULL, -- byte offset, row number or UID
    tags TEXT NOT NULL,
    value TEXT, -- a row's label cell
    cells BLOB, -- a table's original row, in MessagePack: a list, or the fields of a `SparseRow`
    marks INTEGER NOT NULL,
    by_nbdesk INTEGER NOT NULL,
    arrived INTEGER NOT NULL, -- the reading that found it in this folder; 0 for the first import
    seen INTEGER NOT NULL, -- the last reading that did
    departed INTEGER, -- the reading that missed it
    UNIQUE (message, folder, part, place)
);
CREATE INDEX IF NOT EXISTS occurrences_by_part ON occurrences (part, place);

-- Messages whose occurrences have changed, and whose labels have yet to follow.
CREATE TABLE IF NOT EXISTS unsettled (
    message INTEGER NOT NULL, folder INTEGER NOT NULL, occasion INTEGER NOT NULL, PRIMARY KEY (message, folder)
) WITHOUT ROWID;

-- Other names of a message: the digest of a large one's headers, or Gmail's id.
CREATE TABLE IF NOT EXISTS aliases (alias BLOB PRIMARY KEY, message INTEGER NOT NULL) WITHOUT ROWID;

-- The moves that nbdesk makes. One that is not yet where it is wanted is in the outbox.
CREATE TABLE IF NOT EXISTS moves (
    id INTEGER PRIMARY KEY,
    step INTEGER NOT NULL,
    message INTEGER NOT NULL,
    source INTEGER NOT NULL,
    from_folder TEXT NOT NULL,
    to_folder TEXT NOT NULL,
    reason TEXT NOT NULL,
    time INTEGER NOT NULL, -- in milliseconds, of its last attempt
    is_wanted INTEGER NOT NULL DEFAULT 1, -- false while its step is undone
    is_made INTEGER NOT NULL DEFAULT 0,
    is_void INTEGER NOT NULL DEFAULT 0, -- the person has moved the message since
    attempt BLOB -- noted before the source is asked, and cleared once it has answered
);
CREATE INDEX IF NOT EXISTS moves_by_message ON moves (message);
CREATE INDEX IF NOT EXISTS moves_by_step ON moves (step);
CREATE INDEX IF NOT EXISTS outbox ON moves (source) WHERE (is_wanted != is_made OR attempt IS NOT NULL) AND NOT is_void;

-- History. A patch holds an entry, or part of an array, before and after.
CREATE TABLE IF NOT EXISTS steps (id INTEGER PRIMARY KEY AUTOINCREMENT, description TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0);
CREATE TABLE IF NOT EXISTS patches (step INTEGER NOT NULL, name TEXT NOT NULL, ids BLOB, before BLOB, after BLOB);
CREATE INDEX IF NOT EXISTS patches_by_step ON patches (step);
CREATE INDEX IF NOT EXISTS patches_of_entries ON patches (name, step) WHERE ids IS NULL;

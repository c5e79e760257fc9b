-- The tables of format 2, filled from those of format 1. Each source is then read anew, which finds its
-- marks: 128 is `marks.NOT_KNOWN`.

ALTER TABLE occurrences RENAME TO old_occurrences;

CREATE TABLE parts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, source INTEGER NOT NULL, name BLOB NOT NULL, cursor BLOB, UNIQUE (source, name)
);

CREATE TABLE folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source INTEGER NOT NULL,
    name TEXT NOT NULL,
    use TEXT,
    first_seen INTEGER NOT NULL,
    former_name TEXT,
    is_listed INTEGER NOT NULL DEFAULT 0,
    note TEXT NOT NULL DEFAULT '',
    UNIQUE (source, name)
);

CREATE TABLE occurrences (
    message INTEGER NOT NULL,
    folder INTEGER NOT NULL,
    part INTEGER NOT NULL,
    place INTEGER NOT NULL,
    tags TEXT NOT NULL,
    value TEXT,
    cells BLOB,
    marks INTEGER NOT NULL,
    by_nbdesk INTEGER NOT NULL,
    arrived INTEGER NOT NULL,
    seen INTEGER NOT NULL,
    departed INTEGER,
    UNIQUE (message, folder, part, place)
);
CREATE INDEX occurrences_by_part ON occurrences (part, place);

CREATE TABLE unsettled (
    message INTEGER NOT NULL, folder INTEGER NOT NULL, occasion INTEGER NOT NULL, PRIMARY KEY (message, folder)
) WITHOUT ROWID;

CREATE TABLE aliases (alias BLOB PRIMARY KEY, message INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE column_lists (key INTEGER PRIMARY KEY, names BLOB NOT NULL);

CREATE TABLE moves (
    id INTEGER PRIMARY KEY,
    step INTEGER NOT NULL,
    message INTEGER NOT NULL,
    source INTEGER NOT NULL,
    from_folder TEXT NOT NULL,
    to_folder TEXT NOT NULL,
    reason TEXT NOT NULL,
    time INTEGER NOT NULL,
    is_wanted INTEGER NOT NULL DEFAULT 1,
    is_made INTEGER NOT NULL DEFAULT 0,
    is_void INTEGER NOT NULL DEFAULT 0,
    attempt BLOB
);
CREATE INDEX moves_by_message ON moves (message);
CREATE INDEX moves_by_step ON moves (step);
CREATE INDEX outbox ON moves (source) WHERE (is_wanted != is_made OR attempt IS NOT NULL) AND NOT is_void;

INSERT OR IGNORE INTO parts (id, source, name) SELECT id, source, part_name(source, path) FROM files;
INSERT INTO folders (source, name, use, first_seen)
    SELECT DISTINCT source, folder, use_of_folder(folder), 0 FROM old_occurrences JOIN files ON files.id = file;
INSERT INTO occurrences (message, folder, part, place, tags, value, cells, marks, by_nbdesk, arrived, seen, departed)
    SELECT message, folders.id, file, place, tags, iif(cells IS NULL, NULL, class), cells, 128, standing = 2,
        iif(arrived = first, 0, arrived), coalesce(seen, arrived), iif(seen IS NULL, arrived, NULL)
    FROM old_occurrences
    JOIN files ON files.id = file
    JOIN folders ON folders.source = files.source AND folders.name = folder
    JOIN (SELECT source, min(arrived) AS first FROM old_occurrences JOIN files ON files.id = file GROUP BY source)
        AS imports ON imports.source = files.source
    ORDER BY old_occurrences.rowid;

-- Format 1 has followed the moves that it saw. Mail that lies nowhere keeps its last folder.
DELETE FROM occurrences WHERE departed IS NOT NULL AND EXISTS
    (SELECT 1 FROM occurrences AS other WHERE other.message = occurrences.message AND other.departed IS NULL);
INSERT INTO counters SELECT DISTINCT 'imported/' || source, 1 FROM files;
DROP TABLE old_occurrences;
DROP TABLE files;

UPDATE pages SET name = 'fingerprint' WHERE name = 'print';
DELETE FROM pages WHERE name = 'filed';
DELETE FROM patches WHERE name = 'filed'

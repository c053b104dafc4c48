"""Given: the tables of a memory's file, and the English words that say little."""

SCHEMA = """
CREATE TABLE IF NOT EXISTS episodes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never used twice
    session, text, time
);
CREATE INDEX IF NOT EXISTS by_session ON episodes (session, id);

-- The search index. Its rowid is the episode's id.
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
    text, content = episodes, content_rowid = id,
    tokenize = 'porter unicode61 remove_diacritics 0'
);
CREATE TRIGGER IF NOT EXISTS added AFTER INSERT ON episodes BEGIN
    INSERT INTO words (rowid, text) VALUES (new.id, new.text);
END;
CREATE TRIGGER IF NOT EXISTS deleted AFTER DELETE ON episodes BEGIN
    INSERT INTO words (words, rowid, text)
    VALUES ('delete', old.id, old.text);
END;

-- Facts that a model found, in lesson 8. Each goes with its episode.
CREATE TABLE IF NOT EXISTS facts (key, fact, episode);
CREATE TRIGGER IF NOT EXISTS fact_deleted AFTER DELETE ON episodes BEGIN
    DELETE FROM facts WHERE episode = old.id;
END;
"""

ENGLISH_STOP_WORDS = set(
    """a an the and or but if of to in on at by for from with about as
    is are was were be been do does did has have had would could should
    will can i you he she it we they me him her them my your his its our
    their this that these those what when where which who whom why how
    s t""".split()
)

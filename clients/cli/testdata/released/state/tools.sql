CREATE TABLE calls (
	id      TEXT PRIMARY KEY,
	action  TEXT NOT NULL,
	client  TEXT NOT NULL,
	request BLOB,             -- erased once the call begins
	state   TEXT NOT NULL,    -- prepared, unknown, done or failed
	at      INTEGER NOT NULL  -- Unix milliseconds: when it expires if prepared, else when it began
);
INSERT INTO "calls" VALUES('cGFWYR5K7GSTJ7RTXKBIWKKRUUT','send_sms','cli',NULL,'done',unixepoch() * 1000);
CREATE INDEX waiting ON calls (at) WHERE state = 'prepared';
PRAGMA user_version = 2;

CREATE TABLE items (
	id   INTEGER PRIMARY KEY AUTOINCREMENT,
	list TEXT NOT NULL,
	text TEXT NOT NULL
);
INSERT INTO "items" VALUES(1,'shopping','milk');
INSERT INTO "items" VALUES(3,'shopping','crème fraîche');
INSERT INTO "items" VALUES(4,'packing','socks');
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('items',4);
PRAGMA user_version = 1;

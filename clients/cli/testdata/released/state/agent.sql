CREATE TABLE dialogues (
	conversation TEXT PRIMARY KEY,
	at           INTEGER NOT NULL,
	state        TEXT NOT NULL -- JSON
);
CREATE TABLE turns (
	id           INTEGER PRIMARY KEY,
	conversation TEXT NOT NULL,
	at           INTEGER NOT NULL,
	request      TEXT NOT NULL,
	reply        TEXT NOT NULL,
	status       INTEGER NOT NULL,
	actions      TEXT NOT NULL, -- parted by spaces
	untrusted    INTEGER NOT NULL
);
INSERT INTO "turns" VALUES(11,'cli',unixepoch() * 1000,'add milk, eggs and crème fraîche to my shopping list','I added milk, eggs and crème fraîche to your shopping list.',1,'add_to_list',0);
INSERT INTO "turns" VALUES(14,'cli',unixepoch() * 1000,'text Sam that I am late','I handed the message for Sam Reed (5550101) to the phone.',1,'send_sms',0);
CREATE INDEX turns_by_time ON turns (at);
PRAGMA user_version = 1;

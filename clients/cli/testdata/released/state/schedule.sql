CREATE TABLE entries (
	id    INTEGER PRIMARY KEY AUTOINCREMENT,
	entry TEXT NOT NULL -- JSON
);
INSERT INTO "entries" VALUES(1,'{"Kind":1,"Label":"pasta","Rule":{"Start":"2090-01-03T15:40:42.779630168Z","Floating":false,"Repeat":{"Every":0,"Unit":0,"Days":0}},"Length":72000000000000}');
INSERT INTO "entries" VALUES(2,'{"Kind":1,"Rule":{"Start":"2090-01-03T04:40:42.848189445Z","Floating":false,"Repeat":{"Every":0,"Unit":0,"Days":0}},"Length":32400000000000,"PausedWith":32399940047960}');
INSERT INTO "entries" VALUES(3,'{"Kind":2,"Rule":{"Start":"2090-01-03T06:30:00Z","Floating":true,"Repeat":{"Every":1,"Unit":3,"Days":62}},"OnPhone":true}');
INSERT INTO "entries" VALUES(4,'{"Kind":2,"Rule":{"Start":"2090-03-03T07:00:00Z","Floating":true,"Repeat":{"Every":0,"Unit":0,"Days":0}}}');
INSERT INTO "entries" VALUES(5,'{"Kind":3,"Label":"put the bins out","Rule":{"Start":"2090-01-03T19:00:00Z","Floating":true,"Repeat":{"Every":2,"Unit":3,"Days":4}}}');
INSERT INTO "entries" VALUES(6,'{"Kind":3,"Label":"stretch","Rule":{"Start":"2090-01-02T21:40:43.210790909Z","Floating":false,"Repeat":{"Every":7200,"Unit":1,"Days":0}}}');
INSERT INTO "entries" VALUES(7,'{"Kind":3,"Label":"call the vet","Rule":{"Start":"2090-03-03T10:00:00Z","Floating":true,"Repeat":{"Every":0,"Unit":0,"Days":0}}}');
INSERT INTO "entries" VALUES(8,'{"Kind":3,"Label":"renew the permit","Rule":{"Start":"2090-06-05T09:00:00Z","Floating":true,"Repeat":{"Every":1,"Unit":5,"Days":0}}}');
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('entries',8);
PRAGMA user_version = 1;

BEGIN TRANSACTION;
CREATE TABLE "jobs" (
	row_key TEXT NOT NULL,
	site TEXT,
	page TEXT,
	first_seen DATETIME NOT NULL,
	last_seen DATETIME NOT NULL, "title" TEXT, "pay",
	PRIMARY KEY (row_key)
);
INSERT INTO "jobs" VALUES('32308ce331d0b0af5c94674afe57f02c','a.example','http://a.example/1','2027-01-02 09:17:18.859315','2027-01-02 09:17:18.859315','Cook',3);
CREATE TABLE wrap_formats (
	name TEXT NOT NULL,
	format INTEGER NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "wrap_formats" VALUES('versions',1);
INSERT INTO "wrap_formats" VALUES('runs',1);
INSERT INTO "wrap_formats" VALUES('parked',1);
INSERT INTO "wrap_formats" VALUES('pages',1);
INSERT INTO "wrap_formats" VALUES('items',1);
CREATE TABLE wrap_item_columns (
	table_name TEXT NOT NULL,
	name TEXT NOT NULL,
	field JSON NOT NULL,
	is_number BOOLEAN NOT NULL,
	PRIMARY KEY (table_name, name)
);
INSERT INTO "wrap_item_columns" VALUES('jobs','title','"title"',0);
INSERT INTO "wrap_item_columns" VALUES('jobs','pay','"pay"',1);
CREATE TABLE wrap_item_tables (
	name TEXT NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "wrap_item_tables" VALUES('jobs');
CREATE TABLE wrap_lineages (
	lineage TEXT NOT NULL,
	project TEXT NOT NULL,
	name TEXT NOT NULL,
	used DOUBLE NOT NULL,
	number INTEGER NOT NULL,
	pinned BOOLEAN NOT NULL,
	repairer TEXT,
	repairer_seen DOUBLE NOT NULL,
	PRIMARY KEY (lineage)
);
INSERT INTO "wrap_lineages" VALUES('12ae387bf19badc2335a53789a97f6b17ae39490535a3eaf99d84de6b059262e','shop','books',1700000000.0,2,0,NULL,0.0);
CREATE TABLE wrap_pages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	project TEXT NOT NULL,
	run INTEGER NOT NULL,
	url_digest TEXT NOT NULL,
	url TEXT NOT NULL,
	plain BOOLEAN NOT NULL,
	text BLOB NOT NULL,
	UNIQUE (project, run, url_digest)
);
INSERT INTO "wrap_pages" VALUES(1,'shop',1,'6f09fce05af7d21c280b5d2ef1713fb4','http://a.example/1',0,X'7801B329B0F3C9CC4DD45108482D2AB5D12FB00300311E056F');
CREATE TABLE wrap_parked (
	token TEXT NOT NULL,
	job TEXT,
	holder TEXT NOT NULL,
	holder_seen DOUBLE NOT NULL,
	content BLOB NOT NULL,
	PRIMARY KEY (token)
);
INSERT INTO "wrap_parked" VALUES('00c3267853a246218c943c525b7b655c','job','182d7b245dab456e8eb07ba00f1d2ecc',1700000000.0,X'78016D514F4B1B41144F3466374A05BDF6E641F4E0063D15095E42A8208452BC96657666921932BB33CE1F630E420529B4CCADCF5B4F82773F801FA05FC00FD27B0FBEDD909B7B187E0FDEFBFDDBEF9D87FFED56F3DDC2414C2D7746578E433D258213C6ADC321AE07AB20EE0AEFCD69BF4F327E434AA378FF1862A7D06C01C30F037172362A4B32E82380B8315164EAE01BC4AEF3C40707177FE3A63439610C651C8C636AACF69A6A55635E51CD6435C5CBE027479FF02EA78AE062DC77D412B3C86AF56C6511A75265E7F87C5D990E0DE3B4618F1FE778E38CAC136473E2A940F2EC5A3AE99132FD62F572F1371CDEC1B8CEDBA5840ACEE0674C2CA7DAB226F9B6AC3CB73618CF595E2CD05EA1F5CC41F80145BD7815B8F3755F62E3FD7E524A942A089D61CA04999650AC63AB6B92C1AF9DA67E7DFFF2E7DFD31E7D7E7D6C8B64D8829850D491BC31D129B9272822B657ED881E36DBA3453E9B138B3D235BCF10CB2B9F23E9386E318D7022159AC7445D24109AE18FFC3CBAC4F8C64A6DA55FC0452B84EC0D79D7CA6D');
CREATE TABLE wrap_runs (
	id TEXT NOT NULL,
	project TEXT NOT NULL,
	name TEXT NOT NULL,
	spider TEXT NOT NULL,
	arguments TEXT NOT NULL,
	version INTEGER NOT NULL,
	started DOUBLE NOT NULL,
	updated DOUBLE NOT NULL,
	outcome TEXT NOT NULL,
	cause TEXT,
	report JSON NOT NULL,
	complete BOOLEAN NOT NULL,
	pages BIGINT NOT NULL,
	records BIGINT NOT NULL,
	withheld BIGINT NOT NULL,
	unusual BIGINT NOT NULL,
	fields JSON NOT NULL,
	listed JSON NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "wrap_runs" VALUES('15588a8f8d554a98a722078d3d017012','shop','books','wrapper','0',2,1700000000.0,1700000000.0,'repaired',NULL,'[]',1,12,12,0,0,'{"title": {"presence": 1.0}}','[]');
CREATE TABLE wrap_snowball_runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	project TEXT NOT NULL,
	task TEXT NOT NULL,
	finished BOOLEAN NOT NULL
);
INSERT INTO "wrap_snowball_runs" VALUES(1,'shop','74fe23b09abc9c6fa465e02c64e75dbd',0);
CREATE TABLE wrap_snowball_visits (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	run INTEGER NOT NULL,
	url TEXT NOT NULL,
	outcome TEXT NOT NULL,
	links JSON NOT NULL
);
INSERT INTO "wrap_snowball_visits" VALUES(1,1,'http://a.example/1','page','["http://a.example/2"]');
CREATE TABLE wrap_versions (
	lineage TEXT NOT NULL,
	number INTEGER NOT NULL,
	text TEXT NOT NULL,
	note TEXT NOT NULL,
	created DOUBLE NOT NULL,
	PRIMARY KEY (lineage, number)
);
INSERT INTO "wrap_versions" VALUES('12ae387bf19badc2335a53789a97f6b17ae39490535a3eaf99d84de6b059262e',1,'{"format": 1, "layouts": [{"method": "stalker", "fields": {"title": {"start": "Enter(<h1>)"}}}]}
','the file',1700000000.0);
INSERT INTO "wrap_versions" VALUES('12ae387bf19badc2335a53789a97f6b17ae39490535a3eaf99d84de6b059262e',2,'{"format": 1, "layouts": [{"method": "stalker", "fields": {"title": {"start": "Enter(<h2>)"}}}]}
','repaired',1700000000.0);
CREATE INDEX wrap_runs_by_name ON wrap_runs (project, name, started);
CREATE INDEX ix_wrap_parked_job ON wrap_parked (job);
CREATE INDEX ix_wrap_parked_holder ON wrap_parked (holder);
CREATE INDEX wrap_pages_in_order ON wrap_pages (project, id);
CREATE INDEX wrap_snowball_visits_in_order ON wrap_snowball_visits (run, id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('wrap_snowball_runs',1);
INSERT INTO "sqlite_sequence" VALUES('wrap_pages',1);
INSERT INTO "sqlite_sequence" VALUES('wrap_snowball_visits',1);
COMMIT;

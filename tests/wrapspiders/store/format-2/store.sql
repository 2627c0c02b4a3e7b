BEGIN TRANSACTION;
CREATE TABLE "books" (
	row_key TEXT NOT NULL,
	site TEXT,
	page TEXT,
	first_seen DATETIME NOT NULL,
	last_seen DATETIME NOT NULL, "title" TEXT, "price_text" TEXT, "tags" TEXT, "removed_at" DATETIME, "price",
	PRIMARY KEY (row_key)
);
INSERT INTO "books" VALUES('bda00493b8cecbb53f8ebd9d633d05f3','a.example','http://a.example/Dune','2027-01-02 19:45:21.197254','2027-01-02 19:45:21.236136','Dune',NULL,'["sand"]',NULL,7.5);
INSERT INTO "books" VALUES('818dad7422745a6dfab54bfb7a5d3d51','a.example','http://a.example/Emma','2027-01-02 19:45:21.197254','2027-01-02 19:45:21.197254','Emma','£5',NULL,'2027-01-02 19:45:21.260322',5.0);
INSERT INTO "books" VALUES('199438a0f36e00496a6a94b008adbac6','a.example','http://a.example/Kim','2027-01-02 19:45:21.197254','2027-01-02 19:45:21.236136','Kim','£4',NULL,NULL,4);
CREATE TABLE "jobs" (
	row_key TEXT NOT NULL,
	site TEXT,
	page TEXT,
	first_seen DATETIME NOT NULL,
	last_seen DATETIME NOT NULL, "title" TEXT, "pay", "removed_at" DATETIME,
	PRIMARY KEY (row_key)
);
INSERT INTO "jobs" VALUES('32308ce331d0b0af5c94674afe57f02c','a.example','http://a.example/1','2027-01-02 19:45:21.176815','2027-01-02 19:45:21.176815','Cook',3,NULL);
CREATE TABLE wrap_addresses (
	lineage TEXT NOT NULL,
	job TEXT NOT NULL,
	digests BLOB NOT NULL,
	PRIMARY KEY (lineage, job)
);
INSERT INTO "wrap_addresses" VALUES('lineage','job',X'37A2FB63A8249F06');
CREATE TABLE wrap_changes (
	id INTEGER NOT NULL,
	table_name TEXT NOT NULL,
	run TEXT NOT NULL,
	row_key TEXT NOT NULL,
	time DATETIME NOT NULL,
	change TEXT NOT NULL,
	"key" TEXT NOT NULL,
	site TEXT,
	page TEXT,
	item JSON NOT NULL,
	diff JSON NOT NULL,
	due_to TEXT,
	PRIMARY KEY (id)
);
INSERT INTO "wrap_changes" VALUES(1,'jobs','fb4bc36ca28847fc8a4e01651a837cd2','32308ce331d0b0af5c94674afe57f02c','2027-01-02 19:45:21.176815','new','Cook','a.example','http://a.example/1','{"title": "Cook", "pay": 3}','{}',NULL);
INSERT INTO "wrap_changes" VALUES(2,'books','4ceb73c6e965440baf13bc793652cef0','bda00493b8cecbb53f8ebd9d633d05f3','2027-01-02 19:45:21.197254','new','Dune','a.example','http://a.example/Dune','{"title": "Dune", "price": "\u00a39.99", "tags": ["sand"]}','{}',NULL);
INSERT INTO "wrap_changes" VALUES(3,'books','4ceb73c6e965440baf13bc793652cef0','818dad7422745a6dfab54bfb7a5d3d51','2027-01-02 19:45:21.197254','new','Emma','a.example','http://a.example/Emma','{"title": "Emma", "price": "\u00a35"}','{}',NULL);
INSERT INTO "wrap_changes" VALUES(4,'books','4ceb73c6e965440baf13bc793652cef0','199438a0f36e00496a6a94b008adbac6','2027-01-02 19:45:21.197254','new','Kim','a.example','http://a.example/Kim','{"title": "Kim", "price": "\u00a34"}','{}',NULL);
INSERT INTO "wrap_changes" VALUES(5,'books','c367d5b5aebe40239b016726c2ceb638','bda00493b8cecbb53f8ebd9d633d05f3','2027-01-02 19:45:21.236136','changed','Dune','a.example','http://a.example/Dune','{"title": "Dune", "price": 7.5, "tags": ["sand"]}','{"price": {"old": 9.99, "new": 7.5}}','shop/wrapper/0 title');
INSERT INTO "wrap_changes" VALUES(6,'books','c367d5b5aebe40239b016726c2ceb638','818dad7422745a6dfab54bfb7a5d3d51','2027-01-02 19:45:21.260322','removed','Emma','a.example','http://a.example/Emma','{"price": "\u00a35", "title": "Emma"}','{}','shop/wrapper/0 title');
CREATE TABLE wrap_formats (
	name TEXT NOT NULL,
	format INTEGER NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "wrap_formats" VALUES('versions',1);
INSERT INTO "wrap_formats" VALUES('runs',1);
INSERT INTO "wrap_formats" VALUES('parked',2);
INSERT INTO "wrap_formats" VALUES('pages',1);
INSERT INTO "wrap_formats" VALUES('addresses',1);
INSERT INTO "wrap_formats" VALUES('items',2);
INSERT INTO "wrap_formats" VALUES('item_backlog',1);
INSERT INTO "wrap_formats" VALUES('history',1);
CREATE TABLE wrap_item_backlog (
	id INTEGER NOT NULL,
	table_name TEXT NOT NULL,
	batch TEXT NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "wrap_item_backlog" VALUES(1,'books','{"rows": [{"key": "40954094af658928d7b8a24103c96960", "has_key": true, "site": "a.example", "page": "http://a.example/Ulysses", "cells": {"title": "Ulysses", "price": ["12.50"]}, "forms": {}, "fresh": true}], "writer": {"job": "shop/other/0 title", "run": "87f6b006c02c439bb80b99689ea8fee4", "key": ["title"], "fields": [], "types": {}, "ignored": [], "yields_changes": false}, "seen": 1700000000.0}');
CREATE TABLE wrap_item_columns (
	table_name TEXT NOT NULL,
	name TEXT NOT NULL,
	field JSON NOT NULL,
	is_number BOOLEAN NOT NULL,
	is_typed BOOLEAN DEFAULT 0 NOT NULL,
	texts TEXT,
	PRIMARY KEY (table_name, name)
);
INSERT INTO "wrap_item_columns" VALUES('jobs','title','"title"',0,0,NULL);
INSERT INTO "wrap_item_columns" VALUES('jobs','pay','"pay"',1,0,NULL);
INSERT INTO "wrap_item_columns" VALUES('books','title','"title"',0,0,NULL);
INSERT INTO "wrap_item_columns" VALUES('books','price','"price"',1,1,'price_text');
INSERT INTO "wrap_item_columns" VALUES('books','tags','"tags"',0,0,NULL);
CREATE TABLE wrap_item_sightings (
	table_name TEXT NOT NULL,
	row_key TEXT NOT NULL,
	job TEXT NOT NULL,
	run TEXT NOT NULL,
	first_seen DATETIME NOT NULL,
	last_seen DATETIME NOT NULL,
	types JSON NOT NULL,
	forms JSON NOT NULL,
	PRIMARY KEY (table_name, row_key, job)
);
INSERT INTO "wrap_item_sightings" VALUES('jobs','32308ce331d0b0af5c94674afe57f02c','shop/jobs/0 title','fb4bc36ca28847fc8a4e01651a837cd2','2027-01-02 19:45:21.176815','2027-01-02 19:45:21.176815','{"title": "text", "pay": "text"}','{}');
INSERT INTO "wrap_item_sightings" VALUES('books','bda00493b8cecbb53f8ebd9d633d05f3','shop/wrapper/0 title','c367d5b5aebe40239b016726c2ceb638','2027-01-02 19:45:21.197254','2027-01-02 19:45:21.236136','{"title": "text", "price": "number", "tags": "text"}','{"tags": "json"}');
INSERT INTO "wrap_item_sightings" VALUES('books','199438a0f36e00496a6a94b008adbac6','shop/wrapper/0 title','c367d5b5aebe40239b016726c2ceb638','2027-01-02 19:45:21.197254','2027-01-02 19:45:21.236136','{"title": "text", "price": "number"}','{}');
CREATE TABLE wrap_item_tables (
	name TEXT NOT NULL,
	removed TEXT,
	PRIMARY KEY (name)
);
INSERT INTO "wrap_item_tables" VALUES('jobs','removed_at');
INSERT INTO "wrap_item_tables" VALUES('books','removed_at');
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
INSERT INTO "wrap_lineages" VALUES('12ae387bf19badc2335a53789a97f6b17ae39490535a3eaf99d84de6b059262e','shop','books',1.798919121119866848e+09,2,0,NULL,0.0);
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
INSERT INTO "wrap_parked" VALUES('b73c58e8d900408cb366fcd7446bac78','job','312062378b44402d9a6a3099029d95f7',1700000000.0,X'7801358E3D8AC250148557E036A633012B9130DD80B51B0837EFDDFCE0CBBB8F7B5FC074416CECDC83E68729A6981588584C311B703726A0CDE19CE63BDF7E60144756F0D8E7081A599A73C5E637F7DEADC21002DC41E90C868B4B42BABECFA27CF1F95596108563695303999C3AF1E02BF9FFFB2E5C0C5A8F4CB90E8EC99322731DD02AD285CDDACAA7F365172B03228F0F510CAE0EA6ABE0AD31AED204EB31362FB189934DC443A740E5A86F3DA322D6D2B4E2C04AF353588FCC95F3A8E3A46E13A2AD3C01D8615E17');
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
INSERT INTO "wrap_runs" VALUES('2a2115b894964743b5b60956f89bc375','shop','books','wrapper','0',2,1.79891912112870407105e+09,1.79891912112870430945e+09,'repaired',NULL,'[]',1,12,12,0,0,'{"title": {"presence": 1}}','[]');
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
CREATE TABLE wrap_table_runs (
	table_name TEXT NOT NULL,
	run TEXT NOT NULL,
	job TEXT NOT NULL,
	started DATETIME NOT NULL,
	processes INTEGER NOT NULL,
	doubt TEXT,
	items BIGINT,
	types JSON,
	PRIMARY KEY (table_name, run)
);
INSERT INTO "wrap_table_runs" VALUES('books','4ceb73c6e965440baf13bc793652cef0','shop/wrapper/0 title','2027-01-02 19:45:21.196079',0,NULL,3,'{}');
INSERT INTO "wrap_table_runs" VALUES('books','c367d5b5aebe40239b016726c2ceb638','shop/wrapper/0 title','2027-01-02 19:45:21.235540',0,NULL,2,'{"price": "number"}');
CREATE TABLE wrap_versions (
	lineage TEXT NOT NULL,
	number INTEGER NOT NULL,
	text TEXT NOT NULL,
	note TEXT NOT NULL,
	created DOUBLE NOT NULL,
	PRIMARY KEY (lineage, number)
);
INSERT INTO "wrap_versions" VALUES('12ae387bf19badc2335a53789a97f6b17ae39490535a3eaf99d84de6b059262e',1,'{"format": 1, "layouts": [{"method": "stalker", "fields": {"title": {"start": "Enter(<h1>)"}}}]}
','the file',1.798919121119866848e+09);
INSERT INTO "wrap_versions" VALUES('12ae387bf19badc2335a53789a97f6b17ae39490535a3eaf99d84de6b059262e',2,'{"format": 1, "layouts": [{"method": "stalker", "fields": {"title": {"start": "Enter(<h2>)"}}}]}
','repaired',1.79891912112638378143e+09);
CREATE INDEX wrap_runs_by_name ON wrap_runs (project, name, started);
CREATE INDEX ix_wrap_parked_job ON wrap_parked (job);
CREATE INDEX ix_wrap_parked_holder ON wrap_parked (holder);
CREATE INDEX wrap_pages_in_order ON wrap_pages (project, id);
CREATE INDEX wrap_snowball_visits_in_order ON wrap_snowball_visits (run, id);
CREATE INDEX wrap_changes_by_row ON wrap_changes (table_name, row_key);
CREATE INDEX wrap_changes_due ON wrap_changes (table_name, due_to, id);
CREATE INDEX wrap_changes_by_run ON wrap_changes (table_name, run, id);
CREATE VIEW wrap_changed_fields AS SELECT table_name, run, row_key, time, item.key, site, page, field.key AS field, json_extract(value, '$.old') AS old, json_extract(value, '$.new') AS new FROM wrap_changes AS item, json_each(diff) AS field;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('wrap_snowball_runs',1);
INSERT INTO "sqlite_sequence" VALUES('wrap_pages',1);
INSERT INTO "sqlite_sequence" VALUES('wrap_snowball_visits',1);
COMMIT;

PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE comments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    question TEXT NOT NULL,
    text TEXT NOT NULL,
    points REAL,
    UNIQUE (question, text)
);
INSERT INTO "comments" VALUES(1,'why','Nearly.',1.5);
CREATE TABLE decisions (
    student TEXT NOT NULL,
    question TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('mark', 'override')),
    version INTEGER NOT NULL,
    points REAL,           -- NULL once cleared
    text TEXT NOT NULL,    -- a mark's comment, or an override's reason
    marker TEXT NOT NULL,
    at TEXT NOT NULL,
    answer TEXT NOT NULL,  -- digest of the answer that the marker saw
    out_of REAL NOT NULL,  -- what the question was then worth
    PRIMARY KEY (student, question, kind)
) WITHOUT ROWID;
INSERT INTO "decisions" VALUES('ann','size','override',1,3.0,'by hand','marker','2027-01-02T11:14:26+00:00','5fa871dbfb9aac7441e6',4.0);
INSERT INTO "decisions" VALUES('ann','why','mark',1,1.5,'Nearly.','marker','2027-01-02T11:14:26+00:00','1ede99fe1cbcd041541a',2.0);
CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    who TEXT NOT NULL,
    student TEXT NOT NULL,
    question TEXT NOT NULL,
    what TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,'2027-01-02T11:14:26+00:00','marker','','','set the checks to "checks"');
INSERT INTO "history" VALUES(2,'2027-01-02T11:14:26+00:00','marker','','','set the roster');
INSERT INTO "history" VALUES(3,'2027-01-02T11:14:26+00:00','marker','','','set the policy to {"due":"2027-01-15T23:59:00","percent_per_day":10.0,"timezone":"America/New_York","grace_minutes":15.0,"max_percent":30.0,"percent_of":"possible"}');
INSERT INTO "history" VALUES(4,'2027-01-02T11:14:26+00:00','marker','','','set the extensions to [{"student":"ann","extra_days":1.0},{"student":"cy","extra_days":0.0,"excused":true}]');
INSERT INTO "history" VALUES(5,'2027-01-02T11:14:26+00:00','marker','ann','why','mark 1.5: Nearly.');
INSERT INTO "history" VALUES(6,'2027-01-02T11:14:26+00:00','marker','ann','size','override 3: by hand');
CREATE TABLE published (
    file TEXT PRIMARY KEY,
    digest TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE results (
    student TEXT PRIMARY KEY,
    result TEXT NOT NULL  -- JSON SubmissionResult
);
INSERT INTO "results" VALUES('ann','{"status":"graded","questions":[{"name":"bound","score":4,"verdict":{"status":"correct","groups":[{"name":"small","title":"Small n","hidden":true,"passed":true,"message":"","staff_detail":""}],"mistake":"","hint":"","public_hint":"","replaced":[],"behaviour":"","hard_coded":false,"drawing":null},"answer":"def bound(): ...","note":""},{"name":"size","score":0,"verdict":{"status":"wrong","groups":[{"name":"tight","title":"Tight margins","hidden":true,"passed":false,"message":"Too small.","staff_detail":"size(0.1) gave 184, not 185"}],"mistake":"rounded_down","hint":"Is that enough?","public_hint":"","replaced":[],"behaviour":"","hard_coded":false,"drawing":null},"answer":"def size(): ...","note":""},{"name":"why","score":null,"verdict":null,"answer":"Because.","note":""}],"notes":[],"file_name":"ann.ipynb","typed_id":""}');
INSERT INTO "results" VALUES('bob','{"status":"unreadable","questions":[],"notes":["It is a PDF."],"file_name":"","typed_id":""}');
CREATE TABLE setup (
    name TEXT PRIMARY KEY,  -- a field of Setup
    value TEXT NOT NULL     -- JSON
);
INSERT INTO "setup" VALUES('manifest','{"format":1,"assignment":"hw","title":"Homework 1","questions":[{"name":"bound","kind":"function","points":4,"cpu_seconds":null,"prompt":"","rubric":[],"model_answer":""},{"name":"size","kind":"function","points":4,"cpu_seconds":null,"prompt":"","rubric":[],"model_answer":""},{"name":"why","kind":"written","points":2,"cpu_seconds":null,"prompt":"","rubric":[],"model_answer":""}],"cells":[],"personal":false}');
INSERT INTO "setup" VALUES('checks','"checks"');
INSERT INTO "setup" VALUES('roster','{"people":[{"name":"Ann Lee","login":"ann"},{"name":"Bob Ray","login":"bob"},{"name":"Cy Sun","login":"cy"}],"header":["name","username"],"worksheet":[],"maximums":{}}');
INSERT INTO "setup" VALUES('policy','{"due":"2027-01-15T23:59:00","percent_per_day":10.0,"timezone":"America/New_York","grace_minutes":15.0,"max_percent":30.0,"percent_of":"possible"}');
INSERT INTO "setup" VALUES('extensions','[{"student":"ann","extra_days":1.0},{"student":"cy","extra_days":0.0,"excused":true}]');
INSERT INTO "setup" VALUES('sources','{"--roster":{"path":"/course/roster.csv","digest":"b695a033127e549d7e9f8ba461497ebe23c7c6a8a5ad84841becff5c00a53662"},"--late-policy":{"path":"/course/late.toml","digest":"a0a041b7bc8bb4d0d7cd778bea6d3dbf78548561c785c189d5e967d0608ab372"},"--extensions":{"path":"/course/extensions.csv","digest":"038e3af581baaf51ce742cc56e81a7c695123e2e01ac341e25afb47d46972103"}}');
INSERT INTO "setup" VALUES('revision','"40f80c7fe61d05bc"');
CREATE TABLE submissions (
    student TEXT PRIMARY KEY,
    identity TEXT NOT NULL,            -- JSON Identity
    page TEXT NOT NULL UNIQUE COLLATE NOCASE,
    summary TEXT,                      -- JSON Summary of the result; NULL before the first one
    waiting INTEGER NOT NULL,          -- a run has set out to grade this, and has not yet done so
    failure TEXT NOT NULL DEFAULT ''   -- why the last attempt failed, if the fault was ours
);
INSERT INTO "submissions" VALUES('ann','{"student":"ann","submitted_at":"2027-01-17T12:00:00"}','ann.html','{"inputs":{"upload":"upload","checks":"checks","limits":"limits"},"status":"graded","answers":{"bound":[4,"bd8e988c629f1a02b9b8"],"size":[0,"5fa871dbfb9aac7441e6"],"why":[null,"1ede99fe1cbcd041541a"]},"notes":[],"file_name":"ann.ipynb","typed_id":"","digest":"6b28b31e72e6cf80a995"}',0,'');
INSERT INTO "submissions" VALUES('bob','{"student":"bob"}','bob.html','{"inputs":{"upload":"upload","checks":"checks","limits":"limits"},"status":"unreadable","answers":{},"notes":["It is a PDF."],"file_name":"","typed_id":"","digest":"824cb311c001fedd22e1"}',0,'');
CREATE INDEX history_of_student ON history (student);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('comments',1);
COMMIT;

-- Times are milliseconds since the epoch and amounts are integers (see amounts.py).
-- A column marked "artifact" holds a hash in the artifacts of the row's direction.

CREATE TABLE holding (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    head_seq INTEGER NOT NULL,  -- kept apart from the journal, so that a deleted last entry shows
    head_hash TEXT NOT NULL,
    settings_digest TEXT NOT NULL DEFAULT '',
    timezone TEXT,
    card_caps TEXT NOT NULL DEFAULT '{}',  -- JSON, by lane
    founder_minutes REAL NOT NULL DEFAULT 0,
    scripted INTEGER NOT NULL DEFAULT 0,
    concurrent_calls INTEGER NOT NULL DEFAULT 1,
    runtime_pid INTEGER,  -- still set after a crash
    runtime_has_screen INTEGER NOT NULL DEFAULT 0,
    shutdown_asked INTEGER NOT NULL DEFAULT 0,
    idle_at_seq INTEGER
) STRICT;
INSERT INTO holding (id, head_seq, head_hash) VALUES (1, 0, '');

CREATE TABLE journal (
    seq INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    event TEXT NOT NULL,
    actor TEXT NOT NULL,
    unit TEXT NOT NULL,  -- whose grant
    goal TEXT,  -- artifact
    task INTEGER,
    run INTEGER,
    card INTEGER,
    model TEXT,
    inputs TEXT,  -- a hash of what was acted on
    cost INTEGER,
    checker TEXT,
    figures TEXT,  -- JSON: ids, numbers and hashes only
    text TEXT,  -- artifact
    hash TEXT NOT NULL
) STRICT;
CREATE INDEX journal_by_task ON journal (task) WHERE task IS NOT NULL;
CREATE INDEX journal_of_grants ON journal (unit) WHERE event = 'authority_set';

CREATE TABLE artifacts (
    hash TEXT NOT NULL,
    direction TEXT NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (hash, direction)
) STRICT;

CREATE TABLE settings_files (
    path TEXT PRIMARY KEY,
    in_force TEXT,  -- JSON; NULL until the file has been valid
    text_hash TEXT,  -- of the text last applied or written
    revision INTEGER NOT NULL DEFAULT 0,  -- the one that text carried
    stamp TEXT,  -- NULL while the file is missing
    problem TEXT,
    unwritten INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX settings_unwritten ON settings_files (path) WHERE unwritten;

-- What each revision of a file said, to compare a later edit of it with.
CREATE TABLE settings_revisions (
    path TEXT NOT NULL,
    revision INTEGER NOT NULL,
    said TEXT NOT NULL,
    PRIMARY KEY (path, revision)
) STRICT;

CREATE TABLE units (
    name TEXT PRIMARY KEY,
    parent TEXT REFERENCES units,
    title TEXT NOT NULL DEFAULT '',
    goal TEXT,  -- artifact
    state TEXT NOT NULL DEFAULT 'active'
        CHECK (state IN ('active', 'paused', 'stopped', 'closing', 'closed')),
    reason TEXT NOT NULL DEFAULT '',
    slots INTEGER NOT NULL DEFAULT 0,
    feature_slots INTEGER NOT NULL DEFAULT 0,
    working_hours TEXT,  -- see company/working_hours.py
    night_shift_until INTEGER NOT NULL DEFAULT 0,
    capabilities TEXT NOT NULL DEFAULT '[]',  -- for display; the gate asks the settings
    per TEXT,
    renews_at INTEGER
) STRICT, WITHOUT ROWID;
CREATE INDEX units_by_parent ON units (parent);
CREATE INDEX units_not_active ON units (state) WHERE state != 'active';
CREATE INDEX units_with_hours ON units (working_hours) WHERE working_hours IS NOT NULL;
CREATE INDEX units_renewing ON units (renews_at) WHERE renews_at IS NOT NULL;

CREATE TABLE budgets (
    unit TEXT NOT NULL REFERENCES units,
    dimension TEXT NOT NULL,
    cap INTEGER CHECK (cap >= 0),
    spent INTEGER NOT NULL DEFAULT 0 CHECK (spent >= 0),
    reserved INTEGER NOT NULL DEFAULT 0 CHECK (reserved >= 0),
    delegated INTEGER NOT NULL DEFAULT 0 CHECK (delegated >= 0),
    carried INTEGER NOT NULL DEFAULT 0,  -- see company/budgets/ledger.py
    overrun INTEGER NOT NULL DEFAULT 0 CHECK (overrun >= 0),  -- billed beyond a reservation
    requested INTEGER NOT NULL DEFAULT 0,  -- taken from the parent without a card
    PRIMARY KEY (unit, dimension),
    CHECK (spent + reserved + delegated <= cap + overrun)
) STRICT, WITHOUT ROWID;

-- Dollars counted against a ceiling: a task's, a direction's day, or a role's day.
CREATE TABLE tallies (
    account TEXT PRIMARY KEY,
    spent INTEGER NOT NULL DEFAULT 0,
    reserved INTEGER NOT NULL DEFAULT 0 CHECK (reserved >= 0),
    extra INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

CREATE TABLE tasks (
    id INTEGER PRIMARY KEY,
    unit TEXT NOT NULL REFERENCES units,
    direction TEXT NOT NULL,
    title TEXT NOT NULL,
    kind TEXT NOT NULL,
    route TEXT NOT NULL,
    contract TEXT NOT NULL,  -- artifact
    state TEXT NOT NULL
        CHECK (state IN ('backlog', 'queued', 'active', 'review', 'blocked', 'done', 'cancelled')),
    priority INTEGER NOT NULL,
    rank INTEGER NOT NULL DEFAULT 0,  -- within a priority and a direction, lower first
    uses TEXT NOT NULL DEFAULT '',  -- resources, sorted, with spaces between
    stage TEXT NOT NULL,
    step INTEGER NOT NULL DEFAULT 0,
    step_count INTEGER NOT NULL DEFAULT 0,
    attempt INTEGER NOT NULL DEFAULT 1,
    failures INTEGER NOT NULL DEFAULT 0,  -- of the step, since the founder last gave fresh attempts
    misfires INTEGER NOT NULL DEFAULT 0,  -- failed runs of a planner, verifier or reviewer, likewise
    round INTEGER NOT NULL DEFAULT 0,
    returns INTEGER NOT NULL DEFAULT 0,  -- rounds of rework, likewise
    run INTEGER,
    base TEXT,  -- the commit it started from; NULL until it touches files
    accepted TEXT,  -- the commit of its last finished step
    candidate TEXT,  -- the commit being verified
    wait TEXT,  -- what wakes it
    waiting_on TEXT,
    wake_at INTEGER,
    line_place INTEGER,  -- while it waits for other reservations to settle
    line_account TEXT,
    parent INTEGER REFERENCES tasks,  -- the task that it is part of
    milestone TEXT,  -- set when a direction's lead filed it; '' once its milestone has been dropped
    failing_step INTEGER NOT NULL DEFAULT 0,  -- the furthest step that has failed
    due_at INTEGER,  -- its deadline, until that has been escalated
    is_overdue INTEGER NOT NULL DEFAULT 0,
    is_reopened INTEGER NOT NULL DEFAULT 0,  -- and has yet to catch up with its branch
    is_given_back INTEGER NOT NULL DEFAULT 0,  -- its worktree holds the founder's changes
    created_at INTEGER NOT NULL,
    started_at INTEGER,
    finished_at INTEGER,
    kept_at INTEGER  -- it keeps the settings of before the versions applied from this journal seq on
) STRICT;
CREATE INDEX tasks_by_state ON tasks (state, direction, priority, rank);
CREATE INDEX tasks_in_lanes ON tasks (unit, priority, kind, uses, rank) WHERE state = 'queued';
CREATE INDEX tasks_waiting ON tasks (wait) WHERE wait IS NOT NULL;
CREATE INDEX tasks_by_parent ON tasks (parent) WHERE parent IS NOT NULL;
CREATE INDEX tasks_due ON tasks (due_at) WHERE due_at IS NOT NULL AND finished_at IS NULL;
CREATE INDEX tasks_timed ON tasks (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX tasks_in_line ON tasks (line_place) WHERE line_place IS NOT NULL;
CREATE INDEX tasks_messages ON tasks (finished_at, unit) WHERE kind = 'message';
CREATE INDEX tasks_by_ending ON tasks (state, finished_at, id, direction) WHERE finished_at IS NOT NULL;
CREATE INDEX tasks_finished ON tasks (direction, finished_at) WHERE finished_at IS NOT NULL;

-- Counts kept by trigger, so that the first screen costs the same at any size.
CREATE TABLE task_counts (
    state TEXT NOT NULL,
    unit TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (state, unit)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER count_new_task AFTER INSERT ON tasks BEGIN
    INSERT INTO task_counts VALUES (new.state, new.unit, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER count_moved_task AFTER UPDATE OF state ON tasks WHEN old.state != new.state BEGIN
    UPDATE task_counts SET count = count - 1 WHERE state = old.state AND unit = old.unit;
    INSERT INTO task_counts VALUES (new.state, new.unit, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;

-- Each sort of task that is now queued, kept by trigger, so that dispatch costs the same at any size.
CREATE TABLE lanes (
    direction TEXT NOT NULL,
    unit TEXT NOT NULL,
    priority INTEGER NOT NULL,
    kind TEXT NOT NULL,
    uses TEXT NOT NULL,
    PRIMARY KEY (unit, priority, kind, uses)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER lane_of_new_task AFTER INSERT ON tasks WHEN new.state = 'queued' BEGIN
    INSERT OR IGNORE INTO lanes VALUES (new.direction, new.unit, new.priority, new.kind, new.uses);
END;
CREATE TRIGGER lane_of_moved_task AFTER UPDATE OF state, unit, priority, kind, uses ON tasks
WHEN 'queued' IN (old.state, new.state) BEGIN
    INSERT OR IGNORE INTO lanes
    SELECT new.direction, new.unit, new.priority, new.kind, new.uses WHERE new.state = 'queued';
    DELETE FROM lanes WHERE (unit, priority, kind, uses) = (old.unit, old.priority, old.kind, old.uses)
    AND NOT EXISTS (
        SELECT 1 FROM tasks WHERE state = 'queued'
        AND (unit, priority, kind, uses) = (old.unit, old.priority, old.kind, old.uses)
    );
END;

CREATE TABLE resources (
    name TEXT PRIMARY KEY,
    places INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE signals (
    id INTEGER PRIMARY KEY,  -- the seq of its journal entry
    direction TEXT NOT NULL REFERENCES units,
    metric TEXT NOT NULL,
    value REAL NOT NULL,
    date TEXT NOT NULL,  -- the day that it measures
    added_at INTEGER NOT NULL,
    source TEXT NOT NULL,
    measured_at INTEGER NOT NULL  -- the end of that day, or when it was added if that is sooner
) STRICT;
CREATE INDEX signals_by_metric ON signals (direction, metric, date);

-- A row for each collector and each open direction that it serves.
CREATE TABLE collections (
    collector TEXT NOT NULL,
    direction TEXT NOT NULL REFERENCES units,
    terms TEXT NOT NULL,  -- a hash of the collector's settings
    due_at INTEGER NOT NULL,
    collected_at INTEGER,
    failures INTEGER NOT NULL DEFAULT 0,  -- in a row
    problem TEXT,
    PRIMARY KEY (collector, direction)
) STRICT, WITHOUT ROWID;

-- When the holding's own roles next have something to do.
CREATE TABLE portfolio (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    basis TEXT NOT NULL DEFAULT '',  -- a hash of the lead, the goals and the schedule of scouting
    scouting_at INTEGER,
    scanned_seq INTEGER NOT NULL DEFAULT 0,  -- how far the journal has been searched for news
    news TEXT NOT NULL DEFAULT '[]',
    task INTEGER REFERENCES tasks,  -- the lead's last
    told_seq INTEGER NOT NULL DEFAULT 0,  -- what had happened when that was added
    told_card INTEGER NOT NULL DEFAULT 0,
    day TEXT NOT NULL DEFAULT '',
    wakes INTEGER NOT NULL DEFAULT 0  -- on that day
) STRICT;
INSERT INTO portfolio (id) VALUES (1);

CREATE TABLE ideas (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    stored_case TEXT NOT NULL,  -- JSON: its hypothesis, ratings and sources
    author TEXT NOT NULL,
    task INTEGER REFERENCES tasks,
    follows INTEGER REFERENCES ideas,  -- the rejected or closed one that it brings back
    state TEXT NOT NULL CHECK (state IN ('new', 'rejected', 'opened', 'closed')),
    reason TEXT NOT NULL DEFAULT '',
    direction TEXT REFERENCES units,
    added_at INTEGER NOT NULL
) STRICT;

-- Where each direction is in its life.
CREATE TABLE lives (
    direction TEXT PRIMARY KEY REFERENCES units,
    stage TEXT NOT NULL
        CHECK (stage IN ('research', 'gate', 'experiment', 'report', 'review', 'working', 'closed')),
    entered_seq INTEGER NOT NULL,
    opened_by TEXT NOT NULL,
    opened_at INTEGER NOT NULL,
    usd_limit INTEGER,  -- its budget as these rules know it; any other change is the founder's override
    entitled INTEGER,  -- the most that a role may make that budget without a success
    unapproved INTEGER NOT NULL DEFAULT 0,  -- what roles have granted it with no card
    rounds INTEGER NOT NULL DEFAULT 0,  -- of research
    why TEXT NOT NULL DEFAULT '',  -- its review was called, or it was closed
    advice TEXT NOT NULL DEFAULT '',  -- the latest recommendation or decision
    met_criteria TEXT NOT NULL DEFAULT '[]',  -- stop criteria that held when last looked at
    has_stop_criteria INTEGER NOT NULL DEFAULT 0,
    deadline TEXT,  -- as its file has it
    deadline_at INTEGER,  -- until that has called its review
    review_at INTEGER,  -- when its next review is due, or its report stops waiting for its roles
    closed_at INTEGER,
    retention TEXT NOT NULL DEFAULT 'kept' CHECK (retention IN ('kept', 'archived', 'purging', 'purged'))
) STRICT, WITHOUT ROWID;
CREATE INDEX lives_by_stage ON lives (stage);
CREATE INDEX lives_with_criteria ON lives (direction) WHERE has_stop_criteria;
CREATE INDEX lives_by_deadline ON lives (deadline_at) WHERE deadline_at IS NOT NULL;
CREATE INDEX lives_by_review ON lives (review_at) WHERE review_at IS NOT NULL;

-- The journal entries that tell a direction's story.
CREATE TABLE timelines (
    direction TEXT NOT NULL,
    seq INTEGER NOT NULL,
    PRIMARY KEY (direction, seq)
) STRICT, WITHOUT ROWID;

-- Tasks whose outputs go up to the holding.
CREATE TABLE inquiries (
    task INTEGER PRIMARY KEY REFERENCES tasks,
    direction TEXT NOT NULL,
    topic TEXT NOT NULL,
    subject TEXT  -- the direction that a design would change
) STRICT;
CREATE INDEX inquiries_by_direction ON inquiries (direction, topic);

CREATE TABLE experiments (
    id INTEGER PRIMARY KEY,
    direction TEXT NOT NULL REFERENCES units,
    metric TEXT NOT NULL,
    at_least REAL NOT NULL,
    ends_at INTEGER NOT NULL,
    reward INTEGER,  -- the most that success may add
    source TEXT,
    author TEXT NOT NULL,
    fixed_at INTEGER NOT NULL,
    began_at INTEGER,  -- NULL until the first publication, if it waits for that
    state TEXT NOT NULL CHECK (state IN ('running', 'met', 'missed', 'unmeasured', 'withdrawn')),
    best REAL,  -- the highest value in its window
    paid INTEGER CHECK (paid IS NULL OR state = 'met' AND paid <= coalesce(reward, paid))
) STRICT;
CREATE INDEX experiments_by_direction ON experiments (direction);
CREATE UNIQUE INDEX one_running_experiment ON experiments (direction) WHERE state = 'running';
CREATE INDEX experiments_running ON experiments (ends_at) WHERE state = 'running';
CREATE TRIGGER experiments_stay_fixed
BEFORE UPDATE OF direction, metric, at_least, ends_at, reward, source ON experiments BEGIN
    SELECT RAISE(ABORT, 'an experiment cannot be edited');
END;

CREATE TABLE reports (
    id INTEGER PRIMARY KEY,  -- the seq of its journal entry
    direction TEXT NOT NULL REFERENCES units,
    body TEXT NOT NULL  -- artifact of the holding, so that it outlasts a purge
) STRICT;
CREATE INDEX reports_by_direction ON reports (direction);

CREATE TABLE triggers (
    id INTEGER PRIMARY KEY,
    direction TEXT NOT NULL REFERENCES units,
    name TEXT NOT NULL,
    lineage TEXT NOT NULL,  -- JSON: the unit that gets its tasks, then those above it
    cause TEXT NOT NULL,
    subject TEXT NOT NULL,  -- the glob, event, schedule, folder or metric
    terms TEXT NOT NULL,  -- a schedule's time zone, or a metric's threshold
    event TEXT,  -- the journal entries that it has to look at
    due_at INTEGER,
    fired_at INTEGER,
    last_task INTEGER REFERENCES tasks,
    problem TEXT,
    UNIQUE (direction, name)
) STRICT;
CREATE INDEX triggers_due ON triggers (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX triggers_by_event ON triggers (direction, event) WHERE event IS NOT NULL;

-- Journal entries that a trigger has yet to look at.
CREATE TABLE causes (
    trigger_id INTEGER NOT NULL REFERENCES triggers ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    PRIMARY KEY (trigger_id, seq)
) STRICT, WITHOUT ROWID;

-- The tasks that triggers added; see company/triggers/chains.py.
CREATE TABLE firings (
    task INTEGER PRIMARY KEY REFERENCES tasks,
    first INTEGER NOT NULL REFERENCES tasks,
    path TEXT NOT NULL,
    direction TEXT NOT NULL
) STRICT;
CREATE INDEX firings_by_chain ON firings (first);
CREATE INDEX firings_by_direction ON firings (direction);

-- Files that have been taken in or refused, and are still in their inbox.
CREATE TABLE arrivals (
    id INTEGER PRIMARY KEY,
    direction TEXT NOT NULL REFERENCES units,
    folder TEXT NOT NULL,
    name BLOB NOT NULL,
    fingerprint TEXT NOT NULL,  -- a hash of its content, where that can be read
    task INTEGER REFERENCES tasks,  -- NULL if it was refused
    destination BLOB,  -- its name in done/ or failed/, once it is about to move
    UNIQUE (direction, folder, fingerprint, name)
) STRICT;

CREATE TABLE dependencies (
    task INTEGER NOT NULL REFERENCES tasks,
    needs INTEGER NOT NULL REFERENCES tasks CHECK (needs < task),  -- so there can be no cycle
    PRIMARY KEY (task, needs)
) STRICT, WITHOUT ROWID;
CREATE INDEX dependencies_by_need ON dependencies (needs);

CREATE TABLE steps (
    task INTEGER NOT NULL REFERENCES tasks,
    number INTEGER NOT NULL,
    title TEXT NOT NULL,
    criterion TEXT NOT NULL,
    summary TEXT,
    executor TEXT,
    attempts INTEGER NOT NULL DEFAULT 0,
    done INTEGER NOT NULL DEFAULT 0,
    stored_method TEXT NOT NULL,  -- JSON: how it is done and judged
    stored_handoff TEXT,  -- JSON: outputs, assumptions and open questions
    returns INTEGER NOT NULL DEFAULT 0,  -- times that it has sent the work back to an earlier step
    began_at TEXT,  -- the commit that going back to it restores; NULL is the task's base
    rounds INTEGER NOT NULL DEFAULT 0,  -- of a lead's assignments
    first_child INTEGER,  -- the first of a panel's present parts
    PRIMARY KEY (task, number)
) STRICT, WITHOUT ROWID;

-- What later runs of a task are told: rejections, the founder's words, commands and actions.
CREATE TABLE notes (
    id INTEGER PRIMARY KEY,
    task INTEGER NOT NULL REFERENCES tasks,
    step INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    kind TEXT NOT NULL,
    author TEXT NOT NULL,
    text TEXT NOT NULL  -- artifact
) STRICT;
CREATE INDEX notes_by_task ON notes (task);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    task INTEGER NOT NULL REFERENCES tasks,
    role TEXT NOT NULL,
    duty TEXT NOT NULL,
    step INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    versions TEXT NOT NULL,  -- JSON: the contract, commit, model and memories that it began with
    handoffs INTEGER NOT NULL DEFAULT 0,  -- runs before it in the same attempt
    handoff_note TEXT,  -- artifact
    setup TEXT,  -- artifact: its instructions and tools
    length INTEGER NOT NULL DEFAULT 0,
    digest TEXT NOT NULL DEFAULT '',  -- of the setup and every message so far
    tool_started_at INTEGER,  -- the length at which a tool that must not be replayed began
    interrupted INTEGER NOT NULL DEFAULT 0,
    unheard_from INTEGER  -- the first of the founder's notes that it has yet to be told
) STRICT;
CREATE INDEX runs_by_task ON runs (task);

CREATE TABLE messages (
    run INTEGER NOT NULL REFERENCES runs,
    position INTEGER NOT NULL,
    body TEXT NOT NULL,  -- artifact
    PRIMARY KEY (run, position)
) STRICT, WITHOUT ROWID;

-- Open reservations only; the journal keeps the settled ones.
CREATE TABLE reservations (
    id INTEGER PRIMARY KEY,  -- the seq of its journal entry
    task INTEGER UNIQUE REFERENCES tasks,  -- NULL for a call of `holdco doctor` or of a trial
    unit TEXT NOT NULL,
    actor TEXT NOT NULL,
    run INTEGER,
    model TEXT,
    model_label TEXT,
    inputs TEXT,
    usd INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    calls INTEGER NOT NULL,
    hours INTEGER NOT NULL,
    tallies TEXT NOT NULL
) STRICT;

CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- the journal names deleted ones, so an id is never reused
    unit TEXT NOT NULL REFERENCES units,
    role TEXT NOT NULL,  -- '' unless it is one role's own
    text TEXT NOT NULL,  -- artifact
    version INTEGER NOT NULL DEFAULT 1,
    author TEXT NOT NULL,
    task INTEGER REFERENCES tasks,
    checker TEXT,
    created_at INTEGER NOT NULL,
    corrected_at INTEGER,
    UNIQUE (text, unit, role)
) STRICT;
CREATE INDEX memories_by_scope ON memories (unit, role);

-- Its rowid is a memory's id. See company/memory_index.py.
CREATE VIRTUAL TABLE memory_index USING fts5(
    terms, tokenize = "ascii tokenchars '_'", detail = none, columnsize = 0
);

-- Lessons that wait for their task to be accepted.
CREATE TABLE memory_proposals (
    task INTEGER NOT NULL REFERENCES tasks,
    step INTEGER NOT NULL,
    unit TEXT NOT NULL,
    role TEXT NOT NULL,
    text TEXT NOT NULL,  -- artifact
    author TEXT NOT NULL,
    UNIQUE (task, step, unit, role, text)
) STRICT;

-- A row only while a model is in trouble.
CREATE TABLE model_troubles (
    model TEXT PRIMARY KEY,
    sentence TEXT NOT NULL,
    since INTEGER NOT NULL,
    rounds INTEGER NOT NULL,  -- of backing off
    round_began INTEGER NOT NULL,  -- a journal seq
    strikes INTEGER NOT NULL,  -- charged or rejected calls in a row
    retry_at INTEGER NOT NULL,
    wake_at INTEGER,
    paused_by TEXT  -- a kind of fault
) STRICT, WITHOUT ROWID;

CREATE TABLE cards (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    class TEXT NOT NULL,
    unit TEXT NOT NULL REFERENCES units,
    task INTEGER REFERENCES tasks,
    topic TEXT NOT NULL,  -- the `wait` of the tasks that it blocks
    title TEXT NOT NULL,
    body TEXT NOT NULL,  -- artifact
    state TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'approved', 'rejected', 'withdrawn')),
    created_at INTEGER NOT NULL,
    default_at INTEGER CHECK (default_at IS NULL OR class = 'reversible'),
    decided_by TEXT,
    option TEXT,
    note TEXT,
    condition TEXT,
    sheet TEXT NOT NULL,  -- see company/founder_queue.py
    lane TEXT NOT NULL,
    place TEXT NOT NULL CHECK (place IN ('shown', 'waiting', 'snoozed', 'with_lead')),
    snoozed_until INTEGER
) STRICT;
CREATE INDEX cards_by_sheet ON cards (sheet) WHERE state = 'open';
CREATE INDEX cards_by_place ON cards (place, lane, sheet) WHERE state = 'open';
CREATE INDEX cards_snoozed ON cards (snoozed_until) WHERE state = 'open';
CREATE UNIQUE INDEX one_open_card_per_topic ON cards (topic) WHERE state = 'open';
CREATE INDEX cards_by_topic ON cards (topic);
CREATE INDEX cards_open ON cards (default_at) WHERE state = 'open';

-- The card that answers a run's question, which other runs may share.
CREATE TABLE askings (
    run INTEGER NOT NULL REFERENCES runs,
    position INTEGER NOT NULL,
    card INTEGER NOT NULL REFERENCES cards,
    PRIMARY KEY (run, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    unit TEXT NOT NULL REFERENCES units,
    statement TEXT NOT NULL,
    grounds TEXT NOT NULL,
    decided_by TEXT NOT NULL,
    card INTEGER REFERENCES cards,
    stored_documents TEXT NOT NULL,  -- JSON
    decided_at INTEGER NOT NULL,
    revoked_at INTEGER
) STRICT;
CREATE INDEX decisions_by_unit ON decisions (unit) WHERE revoked_at IS NULL;
CREATE INDEX decisions_by_card ON decisions (card);

CREATE TABLE actions (
    id INTEGER PRIMARY KEY,
    task INTEGER NOT NULL REFERENCES tasks,
    run INTEGER REFERENCES runs,  -- NULL where no role asked: the shipping of a landed task
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    intent TEXT NOT NULL,  -- artifact: its arguments, with files by hash
    definition TEXT NOT NULL,  -- a hash of the command that was shown
    idempotency_key TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL CHECK (
        state IN ('asked', 'approved', 'rejected', 'running', 'done', 'failed', 'unknown', 'abandoned', 'void')
    ),
    outcome TEXT,  -- artifact
    proposed TEXT NOT NULL  -- the intent as the role gave it, before any correction
) STRICT;
CREATE INDEX actions_by_task ON actions (task);
CREATE INDEX actions_without_run ON actions (state) WHERE run IS NULL;

-- Calls that started without the founder's approval, for daily limits and the mandate's threshold.
CREATE TABLE unattended_calls (
    action INTEGER PRIMARY KEY REFERENCES actions,
    direction TEXT NOT NULL,
    role TEXT NOT NULL,
    name TEXT NOT NULL,
    day TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    usd INTEGER NOT NULL
) STRICT;
CREATE INDEX unattended_by_day ON unattended_calls (direction, role, name, day);
CREATE INDEX unattended_amounts ON unattended_calls (started_at) WHERE usd > 0;

CREATE TABLE notices (
    action INTEGER PRIMARY KEY REFERENCES actions,
    direction TEXT NOT NULL,
    role TEXT NOT NULL,
    lead TEXT NOT NULL,
    read_in INTEGER REFERENCES tasks  -- the lead's task whose brief has it
) STRICT;
CREATE INDEX notices_by_lead ON notices (direction, lead, read_in);

-- A row only while a lead has a card to decide.
CREATE TABLE referrals (
    task INTEGER PRIMARY KEY REFERENCES tasks,  -- the lead's
    card INTEGER NOT NULL REFERENCES cards,
    expires_at INTEGER NOT NULL
) STRICT;

CREATE TABLE track_records (
    direction TEXT NOT NULL,
    role TEXT NOT NULL,
    action TEXT NOT NULL,  -- or a kind of step; see company/autonomy/step_records.py
    basis TEXT NOT NULL,  -- a hash of the model, the instructions and the action; '' after a restart
    verdicts TEXT NOT NULL,  -- the founder's latest, oldest first: + agreed, - did not, ! demoted
    fresh INTEGER NOT NULL,  -- verdicts since its level last changed
    held_since INTEGER,  -- when the bound last rose to the bar
    earned TEXT,  -- a level
    quiet_until INTEGER NOT NULL,  -- no offer before this
    PRIMARY KEY (direction, role, action)
) STRICT, WITHOUT ROWID;

-- Calls on which the founder's decision would count for a track record.
CREATE TABLE shadowed_calls (
    id INTEGER PRIMARY KEY REFERENCES actions,
    direction TEXT NOT NULL,
    role TEXT NOT NULL,
    action TEXT NOT NULL
) STRICT;

CREATE TABLE leads (
    direction TEXT PRIMARY KEY REFERENCES units,
    basis TEXT NOT NULL,  -- a hash of the goal and the constraints; '' while there is no lead
    roadmap TEXT,  -- JSON: the last that was approved
    roadmap_basis TEXT,  -- what it was approved for
    scanned_seq INTEGER NOT NULL,  -- how far the journal has been searched for news
    news TEXT NOT NULL DEFAULT '[]',
    task INTEGER REFERENCES tasks,  -- its last steering task
    day TEXT NOT NULL DEFAULT '',
    wakes INTEGER NOT NULL DEFAULT 0  -- on that day
) STRICT, WITHOUT ROWID;

-- Temporary roles and teams. What they are is in settings_files, under temporary/DIRECTION.
CREATE TABLE tenures (
    direction TEXT NOT NULL,
    name TEXT NOT NULL,
    task INTEGER NOT NULL REFERENCES tasks,
    creator TEXT NOT NULL,
    expires_at INTEGER,  -- NULL while it is retiring
    PRIMARY KEY (direction, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE repositories (
    direction TEXT PRIMARY KEY REFERENCES units,
    head TEXT,  -- the valid commit of work/, whatever git's own refs say
    landing_task INTEGER REFERENCES tasks,
    landing_commit TEXT
) STRICT, WITHOUT ROWID;

-- A row for each task that works on the founder's repository, but for its parts.
CREATE TABLE branches (
    task INTEGER PRIMARY KEY REFERENCES tasks,
    repo TEXT NOT NULL,  -- the folder, as it was when the task started
    name TEXT NOT NULL,
    origin TEXT NOT NULL,  -- the base's commit, beneath any stack
    target TEXT NOT NULL,  -- the branch that it is meant to be merged into
    remote TEXT,
    stacked_on INTEGER REFERENCES tasks,
    landed TEXT,  -- the commit that was last accepted
    landed_as TEXT,  -- differs from its name where the founder had that branch in use
    pushed TEXT,
    pull_request TEXT,  -- its address
    pull_state TEXT CHECK (pull_state IN ('open', 'merged', 'closed')),
    to_offer INTEGER NOT NULL DEFAULT 0,  -- it has landed, and its `ship` card is yet to be raised
    look_at INTEGER,  -- when its open pull request is next read
    problem TEXT,  -- why it could not be shipped
    look_problem TEXT  -- why its pull request could not be read
) STRICT;
CREATE INDEX branches_to_offer ON branches (task) WHERE to_offer;
CREATE INDEX branches_watched ON branches (look_at) WHERE look_at IS NOT NULL;

-- The reviews, comments and failed checks that a task has been given.
CREATE TABLE remarks (
    task INTEGER NOT NULL REFERENCES tasks,
    key TEXT NOT NULL,
    PRIMARY KEY (task, key)
) STRICT, WITHOUT ROWID;

-- How a direction's checks came out on a commit.
CREATE TABLE baselines (
    direction TEXT NOT NULL,
    base TEXT NOT NULL,
    terms TEXT NOT NULL,  -- a hash of the settings that they ran under
    failure TEXT,  -- artifact
    PRIMARY KEY (direction, base, terms)
) STRICT, WITHOUT ROWID;

CREATE TABLE outputs (
    id INTEGER PRIMARY KEY,
    direction TEXT NOT NULL,
    task INTEGER NOT NULL REFERENCES tasks,
    body TEXT NOT NULL  -- artifact
) STRICT;

-- Pages that roles have fetched.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- reports cite it, so a purge must not free it
    direction TEXT NOT NULL,
    task INTEGER NOT NULL REFERENCES tasks,
    url TEXT NOT NULL,  -- as it was asked for
    final_url TEXT NOT NULL,  -- after redirects
    fetched_at INTEGER NOT NULL,
    hash TEXT NOT NULL,  -- of the bytes that came
    body TEXT NOT NULL  -- artifact: its main text
) STRICT;
CREATE INDEX sources_by_url ON sources (direction, url);
CREATE INDEX sources_by_final_url ON sources (direction, final_url);
CREATE INDEX sources_by_task ON sources (task);

-- Each reading of personal data.
CREATE TABLE accesses (
    seq INTEGER PRIMARY KEY,  -- of its journal entry
    direction TEXT NOT NULL,
    task INTEGER NOT NULL REFERENCES tasks,
    path TEXT NOT NULL,
    purpose TEXT NOT NULL,
    is_purged INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX accesses_by_task ON accesses (task);

CREATE TABLE backups (
    path BLOB PRIMARY KEY,
    seq INTEGER NOT NULL,  -- the last journal entry that it holds
    size INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- For an action with `unique`: the call that has each key.
CREATE TABLE unique_calls (
    direction TEXT NOT NULL,
    name TEXT NOT NULL,
    key TEXT NOT NULL,  -- a hash of the values, a slash and the call's id; see company/actions/repeats.py
    action INTEGER NOT NULL REFERENCES actions,
    PRIMARY KEY (direction, name, key)
) STRICT, WITHOUT ROWID;

-- Sums over the journal, kept by trigger. What happened since any entry is the difference of two rows.
CREATE TABLE running_totals (
    account TEXT NOT NULL,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    total INTEGER NOT NULL,
    PRIMARY KEY (account, seq)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER total_spending AFTER INSERT ON journal WHEN new.cost > 0 BEGIN
    INSERT OR IGNORE INTO running_totals SELECT name, new.seq, new.at, new.cost
        + coalesce((SELECT total FROM running_totals WHERE account = name ORDER BY seq DESC LIMIT 1), 0)
    FROM (SELECT 'spent:' || substr(new.unit, 1, instr(new.unit || '/', '/') - 1) AS name);
END;
CREATE TRIGGER total_news AFTER INSERT ON journal
WHEN new.event GLOB 'card_*' OR new.event GLOB 'unit_*' OR new.event = 'task_done' OR new.event = 'action_notified'
BEGIN
    INSERT OR IGNORE INTO running_totals SELECT name, new.seq, new.at,
        1 + coalesce((SELECT total FROM running_totals WHERE account = name ORDER BY seq DESC LIMIT 1), 0)
    FROM (SELECT CASE
        WHEN new.event = 'task_done'
            THEN (SELECT 'shipped' FROM tasks WHERE id = new.task AND parent IS NULL AND route != 'steer')
        WHEN new.event = 'action_notified' THEN 'autonomous'
        WHEN new.event = 'card_defaulted' THEN 'by_default'
        WHEN new.event IN ('card_approved', 'card_rejected')
            THEN iif(new.checker = 'founder', 'by_founder', 'by_lead')
        WHEN new.event = 'card_shown' THEN 'arrived'
        -- A row that joins a table in the queue is no new card.
        WHEN new.event = 'card_raised' THEN (
            SELECT 'arrived' FROM cards AS raised WHERE id = new.card AND place = 'shown' AND NOT EXISTS (
                SELECT 1 FROM cards WHERE state = 'open' AND place = 'shown' AND sheet = raised.sheet
                AND id < raised.id
            )
        )
        WHEN new.event = 'unit_ran_out' THEN 'halted'
        -- Those that the founder orders carry no reason.
        WHEN new.event IN ('unit_paused', 'unit_stopped') AND (new.actor != 'founder' OR new.text IS NOT NULL)
            THEN 'halted'
    END AS name) WHERE name IS NOT NULL;
END;

-- See company/attention.py.
CREATE TABLE last_visit (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL
) STRICT;
CREATE TABLE card_times (
    day TEXT NOT NULL,
    card INTEGER NOT NULL REFERENCES cards,
    milliseconds INTEGER NOT NULL CHECK (milliseconds >= 0),
    PRIMARY KEY (day, card)
) STRICT, WITHOUT ROWID;
CREATE INDEX card_times_by_card ON card_times (card);
CREATE TABLE card_readings (
    card INTEGER PRIMARY KEY REFERENCES cards,
    since INTEGER NOT NULL
) STRICT;

-- Where the founder is told of new cards and stops; see company/notifications.py.
CREATE TABLE channels (
    name TEXT PRIMARY KEY,
    told_seq INTEGER NOT NULL DEFAULT 0,
    is_sending INTEGER NOT NULL DEFAULT 0,
    sent_count INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,  -- of the present notification
    retry_at INTEGER NOT NULL DEFAULT 0,
    problem TEXT
) STRICT, WITHOUT ROWID;

-- What a role has said that a signal will do. Its outcome is read from the signals.
CREATE TABLE forecasts (
    id INTEGER PRIMARY KEY,
    direction TEXT NOT NULL REFERENCES units,
    role TEXT NOT NULL,
    task INTEGER NOT NULL REFERENCES tasks,
    metric TEXT NOT NULL,
    is_ceiling INTEGER NOT NULL,  -- at most the threshold, and not at least
    threshold REAL NOT NULL,
    seq INTEGER NOT NULL,  -- of its journal entry
    made_at INTEGER NOT NULL,
    ends_at INTEGER NOT NULL
) STRICT;
CREATE TRIGGER forecasts_stay_fixed BEFORE UPDATE ON forecasts BEGIN
    SELECT RAISE(ABORT, 'a forecast cannot be edited');
END;

-- Counts derived from the journal in batches, and never its only record. See views/metrics/counts.py.
CREATE TABLE measures (
    role TEXT NOT NULL,  -- '' for the subject as a whole
    subject TEXT NOT NULL,  -- a task with its parts; or a card or a cost that has no task
    direction TEXT NOT NULL,
    kind TEXT NOT NULL,
    at INTEGER NOT NULL,
    week INTEGER NOT NULL,
    cycle INTEGER,
    causes TEXT,  -- the kind of each escalation, with spaces between
    tasks INTEGER, accepted INTEGER, attempted INTEGER, unaided INTEGER,
    attention INTEGER, decided INTEGER, timed INTEGER,
    results INTEGER, passed INTEGER, judged INTEGER, rejected INTEGER,
    returns INTEGER, rounds INTEGER, repeats INTEGER,
    calls INTEGER, planning INTEGER, execution INTEGER, checking INTEGER, coordination INTEGER, rework INTEGER,
    checked_steps INTEGER, dear_steps INTEGER, excess INTEGER,
    forecasts INTEGER, came_true INTEGER,
    PRIMARY KEY (role, subject)
) STRICT, WITHOUT ROWID;
CREATE TABLE measured (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    seq INTEGER NOT NULL,  -- how far the journal has been counted
    at INTEGER NOT NULL,
    zone TEXT NOT NULL  -- of the weeks
) STRICT;
INSERT INTO measured VALUES (1, 0, 0, '');

-- Each change to the files of one direction, or to the shared ones; see company/versions/versions.py.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    direction TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('evaluating', 'asking', 'applied', 'refused', 'rejected', 'stale')),
    origin TEXT NOT NULL CHECK (origin IN ('first', 'edit', 'command', 'card', 'proposal', 'rollback')),
    author TEXT NOT NULL,
    reason TEXT NOT NULL,
    summary TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    applied_at INTEGER,
    applied_seq INTEGER,  -- the journal's last entry before it took effect
    proof TEXT NOT NULL DEFAULT 'unevaluated' CHECK (proof IN ('unevaluated', 'passed', 'failed')),
    evidence TEXT NOT NULL DEFAULT '',  -- what its evaluation found
    evaluation INTEGER,
    remarks TEXT NOT NULL DEFAULT '',  -- a line each: why it needs the founder, or what a rollback left out
    card INTEGER REFERENCES cards,
    task INTEGER REFERENCES tasks,  -- in which it was proposed or designed
    undoes INTEGER REFERENCES versions
) STRICT;
CREATE INDEX versions_by_direction ON versions (direction);
CREATE INDEX versions_open ON versions (state) WHERE state IN ('evaluating', 'asking');
CREATE INDEX versions_applied ON versions (applied_seq) WHERE applied_seq IS NOT NULL;
CREATE INDEX versions_undoing ON versions (undoes) WHERE undoes IS NOT NULL;

-- JSON with secrets masked. NULL where there is no such file.
CREATE TABLE version_files (
    version INTEGER NOT NULL REFERENCES versions,
    path TEXT NOT NULL,
    old TEXT,
    new TEXT,
    inherited TEXT,  -- the shared or built-in one that stands in where there is no such file
    PRIMARY KEY (version, path)
) STRICT;
CREATE INDEX version_files_by_path ON version_files (path);

-- The files of skills as last seen; see company/versions/skill_edits.py.
CREATE TABLE skill_files (
    path TEXT PRIMARY KEY,
    stamp TEXT,
    text TEXT,  -- NULL if it is gone, or is no text that a role could load
    unwritten INTEGER NOT NULL DEFAULT 0
) STRICT;

-- See company/evaluations/. What they cost is in tallies.
CREATE TABLE evaluations (
    id INTEGER PRIMARY KEY,
    setups TEXT NOT NULL,  -- JSON: the name of one, or of the two that are compared
    usd_limit INTEGER NOT NULL,  -- for each set-up
    version INTEGER,  -- the proposed one that waits for it
    covers TEXT NOT NULL,  -- JSON, until it ends: by version in force, the cases that give it its mark
    gaps TEXT NOT NULL,  -- why a pass would not prove the proposed one
    since_seq INTEGER NOT NULL,
    is_scripted INTEGER NOT NULL,
    started_by TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    finished_at INTEGER
) STRICT;

CREATE TABLE trials (
    id INTEGER PRIMARY KEY,
    evaluation INTEGER NOT NULL REFERENCES evaluations,
    setup INTEGER NOT NULL,  -- from 0
    direction TEXT NOT NULL REFERENCES units,
    name TEXT NOT NULL,  -- of its case
    subject TEXT NOT NULL,  -- the role or the route
    pass_rate REAL NOT NULL,  -- what its case must reach
    number INTEGER NOT NULL,
    conditions TEXT NOT NULL,  -- artifact
    state TEXT NOT NULL DEFAULT 'waiting'
        CHECK (state IN ('waiting', 'running', 'passed', 'failed', 'cut', 'broken')),
    reason TEXT,  -- artifact
    milliseconds INTEGER NOT NULL DEFAULT 0,
    interventions INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX trials_by_evaluation ON trials (evaluation);
CREATE INDEX trials_unfinished ON trials (direction, state) WHERE state IN ('waiting', 'running');

-- Where the next weekly review begins.
CREATE TABLE week (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    since_seq INTEGER NOT NULL,
    since_at INTEGER NOT NULL,  -- 0 until the first work
    marking INTEGER REFERENCES weekly_reviews,  -- the review whose pack waits for its marks
    worked_at INTEGER  -- the first work since then; without any, no review is due
) STRICT;

CREATE TABLE weekly_reviews (
    id INTEGER PRIMARY KEY,
    since_at INTEGER NOT NULL,
    prepared_at INTEGER NOT NULL,
    unread INTEGER NOT NULL  -- older entries, beyond what one review reads
) STRICT;
INSERT INTO week VALUES (1, 0, 0, NULL, NULL);

-- Like rejections and escalations. Their text stays in the journal.
CREATE TABLE weekly_groups (
    id INTEGER PRIMARY KEY,
    review INTEGER NOT NULL REFERENCES weekly_reviews,
    direction TEXT NOT NULL,
    role TEXT NOT NULL,
    stage TEXT NOT NULL,
    stored_entries TEXT NOT NULL,  -- JSON: journal seqs
    stored_tasks TEXT NOT NULL,  -- JSON: ids
    escalations INTEGER NOT NULL,  -- among its entries
    is_item INTEGER NOT NULL,  -- of the pack
    mark TEXT NOT NULL,
    marked_by TEXT NOT NULL,
    task INTEGER REFERENCES tasks,  -- in which a role marks it
    advice TEXT,  -- artifact: that role's reason and wording
    card INTEGER REFERENCES cards,
    decision INTEGER REFERENCES decisions,
    version INTEGER
) STRICT;
CREATE INDEX weekly_groups_by_review ON weekly_groups (review);

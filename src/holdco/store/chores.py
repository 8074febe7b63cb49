"""Cheap questions that tell whether the store needs attention, asked before any rule is loaded."""

NEXT_DUE_QUERY = """
SELECT min(due) FROM (
    SELECT min(renews_at) AS due FROM units WHERE renews_at IS NOT NULL
    UNION ALL SELECT min(wake_at) FROM tasks WHERE wake_at IS NOT NULL
    UNION ALL SELECT min(due_at) FROM tasks WHERE due_at IS NOT NULL AND finished_at IS NULL
    UNION ALL SELECT min(expires_at) FROM tenures
    UNION ALL SELECT min(expires_at) FROM referrals
    UNION ALL SELECT min(ends_at) FROM experiments WHERE state = 'running'
    UNION ALL SELECT min(deadline_at) FROM lives WHERE deadline_at IS NOT NULL
    UNION ALL SELECT min(review_at) FROM lives WHERE review_at IS NOT NULL
    UNION ALL SELECT min(snoozed_until) FROM cards WHERE state = 'open'
    UNION ALL SELECT min(default_at) FROM cards WHERE state = 'open'
)"""

UNWRITTEN_QUERY = "SELECT 1 FROM settings_files WHERE unwritten AND stamp IS NOT NULL AND problem IS NULL"

# The other reservations of no task are a trial's, and belong to the runtime.
OF_THE_DOCTOR = "task IS NULL AND tallies NOT GLOB '*trial:*'"

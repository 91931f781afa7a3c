version: 1
language: python
message: Let agents sort their ticket queue
base:
  desk/tickets.py: |
    def queue_of(db, agent_id):
        rows = db.execute("SELECT id FROM tickets WHERE agent_id = ? ORDER BY id LIMIT 100", (agent_id,))
        return [ticket_id for (ticket_id,) in rows]
  desk/handlers.py: |
    from desk.tickets import queue_of


    def get_queue(db, agent_id, query):
        """GET /queue"""
        return 200, {"tickets": queue_of(db, agent_id)}
  desk/schema.py: |
    SCHEMA = """
    CREATE TABLE tickets (
      id INTEGER PRIMARY KEY,
      agent_id INTEGER NOT NULL,
      priority INTEGER NOT NULL,
      updated_at TEXT NOT NULL
    );
    CREATE INDEX tickets_agent ON tickets (agent_id);
    """
change:
  desk/tickets.py: |
    SORT_COLUMNS = {"id": "id", "priority": "priority", "updated": "updated_at"}


    def queue_of(db, agent_id, sort="id", descending=False):
        order = f"{SORT_COLUMNS[sort]} {'DESC' if descending else 'ASC'}"
        rows = db.execute(f"SELECT id FROM tickets WHERE agent_id = ? ORDER BY {order}, id LIMIT 100", (agent_id,))
        return [ticket_id for (ticket_id,) in rows]
  desk/handlers.py: |
    from desk.tickets import SORT_COLUMNS, queue_of


    def get_queue(db, agent_id, query):
        """GET /queue?sort=priority. A leading minus reverses the order."""
        wanted = query.get("sort", "id")
        sort = wanted.removeprefix("-")
        if sort not in SORT_COLUMNS:
            return 400, {"error": f"sort must be one of: {', '.join(SORT_COLUMNS)}"}
        return 200, {"tickets": queue_of(db, agent_id, sort, descending=wanted.startswith("-"))}
  tests/test_queue.py: |
    import sqlite3
    import unittest

    from desk.handlers import get_queue
    from desk.schema import SCHEMA


    class QueueTest(unittest.TestCase):
        def setUp(self):
            self.db = sqlite3.connect(":memory:")
            self.addCleanup(self.db.close)
            self.db.executescript(SCHEMA)
            rows = [(1, 7, 1, "2024-03-02"), (2, 7, 3, "2024-03-03"), (3, 7, 3, "2024-03-01"), (4, 8, 2, "2024-03-01")]
            self.db.executemany("INSERT INTO tickets VALUES (?, ?, ?, ?)", rows)

        def test_orders(self):
            for query, ids in [({}, [1, 2, 3]), ({"sort": "-priority"}, [2, 3, 1]), ({"sort": "updated"}, [3, 1, 2])]:
                self.assertEqual(get_queue(self.db, 7, query), (200, {"tickets": ids}))

        def test_other_orders_are_refused(self):
            for sort in ["", "--id", "agent_id", "id, 1"]:
                self.assertEqual(get_queue(self.db, 7, {"sort": sort})[0], 400)
defects: []

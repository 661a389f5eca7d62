"""ROS 2's SQLite storage."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from .interface import Channel, Index, StorageFile, StoredMessage, offers_latching


class SqliteFile(StorageFile):
    magic = b"SQLite format 3"

    def index(self) -> Index:
        with self._opened() as database:
            channels = _channels(database)
            query = "SELECT topic_id, COUNT(*), MIN(timestamp), MAX(timestamp) FROM messages GROUP BY topic_id"
            rows = database.execute(query).fetchall()
        counts: Counter[Channel] = Counter()
        for key, count, _, _ in rows:
            counts[channels[key]] += count
        return Index(counts, min((row[2] for row in rows), default=0), max((row[3] for row in rows), default=0))

    def messages(self, topics: Collection[str]) -> Iterator[StoredMessage]:
        with self._opened() as database:
            channels = _channels(database)
            keys = ", ".join(str(int(key)) for key, channel in channels.items() if channel.topic in topics)
            query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({keys}) ORDER BY timestamp"
            for key, time, data in database.execute(query):
                yield StoredMessage(channels[key], time, data)

    def scan(self) -> Iterator[StoredMessage]:
        with self._opened() as database:
            # Only then does SQLite open a file shorter than its header says.
            database.execute("PRAGMA writable_schema = ON")
            channels = _channels(database)
            # One row at a time: a cursor would read ahead, and lose the last good row.
            query = "SELECT id, topic_id, timestamp, data FROM messages WHERE id > ? ORDER BY id LIMIT 1"
            last_id = -1
            while row := database.execute(query, [last_id]).fetchone():
                last_id, key, time, data = row
                yield StoredMessage(channels[key], time, data)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        # Opened as immutable, SQLite writes nothing beside the file, but does not read its log either.
        mode = "mode=ro" if log_of(self.path) else "immutable=1"
        with closing(sqlite3.connect(f"{self.path.absolute().as_uri()}?{mode}", uri=True)) as database:
            yield database


def log_of(path: Path) -> Path | None:
    """The write-ahead log, with the last messages, that a `resilient` recording leaves if it is killed."""
    log = path.with_name(f"{path.name}-wal")
    return log if log.is_file() and log.stat().st_size else None


def _channels(database: sqlite3.Connection) -> dict[int, Channel]:
    """The first releases stored no QoS."""
    cursor = database.execute("SELECT * FROM topics")
    columns = [name for name, *_ in cursor.description]
    rows = (dict(zip(columns, values, strict=True)) for values in cursor)
    return {
        row["id"]: Channel(row["name"], row["type"], offers_latching(row.get("offered_qos_profiles"))) for row in rows
    }

"""MCAP, which is ROS 2's usual storage, and may hold ROS 1's messages too."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from mcap import records
from mcap.reader import NonSeekingReader, SeekingReader

from .interface import Channel, Index, StorageFile, StoredMessage, offers_latching


class McapFile(StorageFile):
    magic = b"\x89MCAP"
    may_lack_index = True
    _has_chunks = False

    def index(self) -> Index | None:
        with self.path.open("rb") as file:
            summary = SeekingReader(file).get_summary()
        if not (summary and summary.statistics and summary.statistics.channel_message_counts):
            return None
        self._has_chunks = bool(summary.chunk_indexes)
        counts: Counter[Channel] = Counter()
        for key, count in summary.statistics.channel_message_counts.items():
            channel = summary.channels[key]
            counts[_channel(summary.schemas[channel.schema_id] if channel.schema_id else None, channel)] += count
        return Index(counts, summary.statistics.message_start_time, summary.statistics.message_end_time)

    def messages(self, topics: Collection[str]) -> Iterator[StoredMessage]:
        with self.path.open("rb") as file:
            # Without chunks, as `fastwrite` records, the library would sort the whole file in memory.
            reader = SeekingReader(file, validate_crcs=True)
            yield from _stored(reader.iter_messages(topics, log_time_order=self._has_chunks))

    def scan(self) -> Iterator[StoredMessage]:
        with self.path.open("rb") as file:
            yield from _stored(NonSeekingReader(file).iter_messages(log_time_order=False))


def _stored(
    entries: Iterable[tuple[records.Schema | None, records.Channel, records.Message]],
) -> Iterator[StoredMessage]:
    channels: dict[int, Channel] = {}
    for schema, channel, message in entries:
        if channel.id not in channels:
            channels[channel.id] = _channel(schema, channel)
        yield StoredMessage(channels[channel.id], message.log_time, message.data)


def _channel(schema: records.Schema | None, channel: records.Channel) -> Channel:
    if schema and channel.message_encoding == "ros1":
        is_latched = channel.metadata.get("latching") in ("1", "true")
        return Channel(channel.topic, schema.name.replace("/", "/msg/"), is_latched, schema.data.decode())
    is_latched = offers_latching(channel.metadata.get("offered_qos_profiles"))
    return Channel(channel.topic, schema.name if schema else "", is_latched)

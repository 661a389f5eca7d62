"""Every sound bag is read whole, whatever recorded it."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import yaml
import zstandard
from bags import PERIOD, START, wall_messages, write_bag
from mcap.reader import make_reader
from mcap.writer import CompressionType, IndexType, Writer
from pytest import approx
from rosbags import rosbag1
from rosbags.convert.converter import default_message
from rosbags.highlevel import AnyReader
from rosbags.image import image_to_cvimage
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from depth_core.errors import InputError
from depth_core.messages.bag_types import typestore
from depth_tools.__main__ import main
from depth_tools.bag.recording import Recording, message_of

INFOS = {"/cam/left/camera_info", "/cam/right/camera_info"}
MESSAGES = list(wall_messages(range(3)))
EXPECTED = sorted(
    (topic, time, bytes(typestore().serialize_cdr(each, each.__msgtype__))) for topic, time, each in MESSAGES
)
EVENT = "/add/_service_event", "example_interfaces/srv/AddTwoInts_Event"


def read(*paths):
    """The messages but a service's, the latched topics but TF, and the damage."""
    with Recording(paths) as bag:
        records = [record for record in bag.records(bag.topics) if record.topic != EVENT[0]]
        latched = {topic for topic, info in bag.topics.items() if info.latched} - {"/tf_static"}
        return sorted((record.topic, record.time, bytes(record.data)) for record in records), latched, bag.damage


def edit_metadata(bag, change):
    content = yaml.safe_load((bag / "metadata.yaml").read_text())
    change(content["rosbag2_bagfile_information"])
    (bag / "metadata.yaml").write_text(yaml.dump(content))


def write_mcap(path, durability=1, **options):
    """With a service's event, whose definition rosbag2 did not find, and with messages a little out of order."""
    with path.open("wb") as file:
        writer = Writer(file, **options)
        writer.start("ros2")
        event = writer.register_channel(EVENT[0], "cdr", writer.register_schema(EVENT[1], "unknown", b""))
        writer.add_message(event, START + PERIOD, b"\0\1\0\0", 0)
        channels = {}
        for topic, time, message in MESSAGES:
            if topic not in channels:
                qos = {"offered_qos_profiles": f"- durability: {durability if topic in INFOS else 2}"}
                schema = writer.register_schema(message.__msgtype__, "ros2msg", b"")
                channels[topic] = writer.register_channel(topic, "cdr", schema, qos)
            writer.add_message(channels[topic], time, bytes(typestore().serialize_cdr(message, message.__msgtype__)), 0)
        writer.finish()
    return path


NO_SUMMARY = {"repeat_channels": False, "repeat_schemas": False, "use_statistics": False, "use_summary_offsets": False}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"durability": "transient_local", "compression": CompressionType.LZ4},
        {"use_chunking": False},
        {"index_types": IndexType.CHUNK, "chunk_size": 1000},
        {"use_statistics": False},
        {"index_types": IndexType.NONE, **NO_SUMMARY},
    ],
    ids=["usual", "as Jazzy names QoS", "fastwrite", "no message index", "no statistics", "no summary"],
)
def test_any_closed_mcap_with_service_events_is_whole_and_keeps_its_latching(tmp_path, options):
    assert read(write_mcap(tmp_path / "in.mcap", **options)) == (EXPECTED, INFOS, "")


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_the_metadatas_qos_may_differ_from_the_storages(tmp_path, storage):
    def latch(metadata):
        for topic in (entry["topic_metadata"] for entry in metadata["topics_with_message_count"]):
            topic["offered_qos_profiles"] = "- durability: 1" if topic["name"] in INFOS else "- depth: 3"

    bag = write_bag(tmp_path / "in", MESSAGES, storage)
    edit_metadata(bag, latch)
    assert read(bag) == read(bag / "metadata.yaml") == (EXPECTED, INFOS, "")


@pytest.mark.parametrize("metadata", ["kept", "lost", "", "a: [", "rosbag2_bagfile_information: 3"])
@pytest.mark.parametrize(("storage", "mode"), [("mcap", "MESSAGE"), ("sqlite3", "MESSAGE"), ("sqlite3", "FILE")])
def test_a_compressed_bag_needs_no_metadata(tmp_path, storage, mode, metadata):
    bag = write_bag(tmp_path / "in", MESSAGES, storage, mode).rename(tmp_path / "a #1? 100% bag")
    if metadata == "lost":
        (bag / "metadata.yaml").unlink()
    elif metadata != "kept":
        (bag / "metadata.yaml").write_text(metadata)
    assert read(bag) == read(next(bag.glob("in.*"))) == (EXPECTED, set(), "")


@pytest.mark.parametrize("has_metadata", [True, False])
def test_what_a_player_has_decompressed_beside_a_file_is_not_read_twice(tmp_path, has_metadata):
    bag = write_bag(tmp_path / "in", MESSAGES, "sqlite3", "FILE")
    with zstandard.open(bag / "in.db3.zstd") as packed:
        (bag / "in.db3").write_bytes(packed.read())
    if not has_metadata:
        (bag / "metadata.yaml").unlink()
    assert read(bag) == (EXPECTED, set(), "")


def test_fewer_messages_than_promised_is_said(tmp_path):
    def promise_more(metadata):
        metadata["relative_file_paths"].append("in_1.mcap")
        metadata["topics_with_message_count"][1]["message_count"] += 4

    bag = write_bag(tmp_path / "in", MESSAGES)
    edit_metadata(bag, promise_more)
    damage = f"{bag} has only 13 of the 17 messages that its metadata promises, and in_1.mcap is missing"
    assert read(bag) == (EXPECTED, set(), damage)


def test_messages_that_are_still_in_sqlites_log_are_read_and_the_bag_is_left_alone(tmp_path):
    bag = write_bag(tmp_path / "in", MESSAGES, "sqlite3")
    with closing(sqlite3.connect(bag / "in.db3", isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("INSERT INTO messages SELECT NULL, topic_id, timestamp + 1, data FROM messages")
        killed = shutil.copytree(bag, tmp_path / "killed", ignore=shutil.ignore_patterns("*-shm", "*.yaml"))
    before = {path: path.read_bytes() for path in killed.iterdir()}
    assert len(read(killed)[0]) == 2 * len(EXPECTED)
    assert {path: path.read_bytes() for path in killed.iterdir()} == before


def test_bags_of_different_topics_and_formats_are_merged_by_time(tmp_path):
    lefts = write_bag(tmp_path / "left.bag", [each for each in MESSAGES if "left" in each[0]], "ros1")
    others = write_bag(tmp_path / "others", [each for each in MESSAGES if "left" not in each[0]])
    with Recording([lefts.rename(tmp_path / "left.bag.active"), others]) as bag:
        assert [record.time for record in bag.records(bag.topics)] == [time for _, time, _ in MESSAGES]


def test_a_file_that_is_no_bag_is_refused(tmp_path):
    (tmp_path / "notes.mcap").write_text("notes")
    with pytest.raises(InputError, match="is not an MCAP, SQLite or ROS 1 bag: give a ROS 2 bag's folder"):
        read(tmp_path / "notes.mcap")


@pytest.fixture
def noetic_bag(tmp_path):
    store = get_typestore(Stores.ROS1_NOETIC)
    store.register(get_types_from_msg("int32 count", "mine/msg/Own"))
    sonar, marker, own = (
        default_message(store, name)
        for name in ("sensor_msgs/msg/Range", "visualization_msgs/msg/Marker", "mine/msg/Own")
    )
    sonar.range, marker.text, marker.mesh_resource = 1.5, "door", "door.dae"
    markers = store.types["visualization_msgs/msg/MarkerArray"]([marker, marker])
    with rosbag1.Writer(tmp_path / "in.bag") as writer:
        for topic, message in {"/sonar": sonar, "/marker": marker, "/markers": markers, "/own": own}.items():
            connection = writer.add_connection(topic, message.__msgtype__, typestore=store, latching=1)
            writer.write(connection, START, store.serialize_ros1(message, message.__msgtype__))
            writer.write(connection, START + PERIOD, b"\1")
    return tmp_path / "in.bag"


def test_ros_1s_types_that_have_gained_fields_keep_their_values(noetic_bag):
    with Recording([noetic_bag]) as bag:
        assert bag.first("/sonar").range == 1.5 and bag.first("/own") is None
        assert (bag.first("/marker").text, bag.first("/markers").markers[1].mesh_resource) == ("door", "door.dae")
        with pytest.raises(InputError, match="a message on /sonar is corrupt"):
            list(map(message_of, bag.records(["/sonar"])))


def test_ros_1s_messages_may_be_in_mcap(noetic_bag, tmp_path):
    with rosbag1.Reader(noetic_bag) as reader, (tmp_path / "in.mcap").open("wb") as file:
        connection, time, data = next(reader.messages(reader.topics["/sonar"].connections))
        writer = Writer(file)
        writer.start("ros1")
        schema = writer.register_schema("sensor_msgs/Range", "ros1msg", connection.msgdef.data.encode())
        writer.add_message(writer.register_channel("/sonar", "ros1", schema), time, data, time)
        writer.finish()
    with Recording([tmp_path / "in.mcap"]) as bag:
        assert bag.first("/sonar").range == 1.5


def test_a_ros_1_bag_with_those_types_plays(ros, noetic_bag):
    from harness import Process, connected

    with Process(["psdepth", "play", noetic_bag, "--loop"]) as player, connected(player, "/", "", []) as client:
        client.listen("/sonar", "sensor_msgs/Range")
        client.listen("/marker", "visualization_msgs/Marker")
        client.wait(lambda: len(client.received["/sonar"]) > 1 and client.received["/marker"])
        assert (client.received["/sonar"][0].range, client.received["/marker"][0].text) == (1.5, "door")
        assert player.interrupt() == 0


def test_a_bag_with_service_events_plays_latched(ros, tmp_path):
    from harness import Process, connected
    from rclpy.qos import DurabilityPolicy

    bag = write_mcap(tmp_path / "in.mcap")
    with Process(["psdepth", "play", bag, "--wait"]) as player, connected(player, "/", "", []) as client:
        client.wait(lambda: client.node.get_publishers_info_by_topic("/cam/right/camera_info"))
        (publisher,) = client.node.get_publishers_info_by_topic("/cam/right/camera_info")
        assert publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
        assert player.interrupt() == 0


def test_the_result_bag_is_compressed_within_mcap_where_every_player_reads_it(tmp_path):
    main(["bag", str(write_mcap(tmp_path / "in.mcap")), "-o", str(tmp_path / "out")])
    with (tmp_path / "out/bag/bag.mcap").open("rb") as file:
        chunks = make_reader(file).get_summary().chunk_indexes
    assert {chunk.compression for chunk in chunks} == {"zstd"}
    assert sum(chunk.compressed_size for chunk in chunks) < 0.6 * sum(chunk.uncompressed_size for chunk in chunks)
    # Humble reads QoS only as text, and a player would decompress a whole file that the metadata calls compressed.
    metadata = yaml.safe_load((tmp_path / "out/bag/metadata.yaml").read_text())["rosbag2_bagfile_information"]
    assert metadata["version"] == 8 and metadata["compression_mode"] == metadata["compression_format"] == ""
    with AnyReader([tmp_path / "out/bag"]) as reader:
        connection, _, data = next(reader.messages(reader.topics["/stereo/depth/image"].connections))
        assert np.nanmedian(image_to_cvimage(reader.deserialize(data, connection.msgtype))) == approx(2, abs=0.02)

    main(["bag", str(tmp_path / "in.mcap"), "--no-compress", "-o", str(tmp_path / "plain")])
    assert read(tmp_path / "plain/bag") == read(tmp_path / "out/bag")
    assert (tmp_path / "plain/bag/bag.mcap").stat().st_size > sum(chunk.uncompressed_size for chunk in chunks)

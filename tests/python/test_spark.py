"""The Spark function, on two executor processes."""

import os
import threading
from contextlib import suppress
from pathlib import Path

import pytest
import symbio
import symbio.spark
from grpc import StatusCode
from pyspark.errors import PythonException
from pyspark.sql import functions

from tests.python.pictures import BOX, MODEL, draw, saved
from tests.python.scripted import abort, echo, refuse
from tests.support import servers

EXTRAS = ("mask", "parts", "signature", "contributions", "preview")


def assert_same(cell, value):
    """Every field of a Spark cell is that of the client's answer."""
    if hasattr(cell, "asDict"):
        for name, field in cell.asDict().items():
            assert_same(field, getattr(value, name))
    elif isinstance(cell, list):
        for pair in zip(cell, value, strict=True):
            assert_same(*pair)
    elif isinstance(cell, dict):
        assert cell == {name: block.tolist() for name, block in value.items()}
    else:
        assert cell == value


def numbers(spark, count, partitions=1):
    rows = spark.range(count, numPartitions=partitions)
    return rows.withColumn("content", functions.col("id").cast("string").cast("binary"))


def test_files_get_the_clients_answers_or_their_errors(spark, server, tmp_path):
    for seed in range(3):
        draw(seed).save(tmp_path / f"{seed}.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "0.jpg").read_bytes()[:2000])
    files = spark.read.format("binaryFile").load(str(tmp_path))
    scored = symbio.spark.classify(files, server.address, top_k=2, extras=iter(EXTRAS))
    assert scored.columns == ["path", "modificationTime", "length", "prediction"]
    rows = sorted(scored.collect())
    assert [row[:3] for row in rows] == [row[:3] for row in sorted(files.collect())]
    assert "cut short" in rows[3].prediction.error
    assert rows[3].prediction.objects is None
    with symbio.Client(server.address, timeout=120) as client:
        for seed in range(3):
            result = client.classify(tmp_path / f"{seed}.jpg", top_k=2, extras=EXTRAS)
            answer, best = rows[seed].prediction.asDict(), result.objects[0]
            summary = [answer.pop(name) for name in ("label", "confidence", "error")]
            assert summary == [best.label, best.confidence, None]
            for name, cell in answer.items():
                assert_same(cell, getattr(result, name))


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        ("array<int>", list(BOX), [1, 2, 3]),
        ("array<array<int>>", [list(BOX)], [None]),
        ("struct<Height:int, width:int, y:int, x:int>", BOX[::-1], (1, None, 3, 4)),
        ("array<struct<x:int, y:int, width:int, height:int>>", [BOX], [(900, 900, 5, 5)]),
    ],
)
def test_boxes_and_nulls(spark, server, kind, good, bad):
    image = saved(draw(0))
    rows = [(0, image, good), (1, image, None), (2, image, bad), (3, None, good)]
    photos = spark.createDataFrame(rows, f"`photo.id` int, image binary, box {kind}").coalesce(1)
    scored = symbio.spark.classify(
        photos, server.address, image_column="image", box_column="box", output_column="bird"
    )
    assert scored.columns == ["photo.id", "box", "bird"]
    boxed, found, misboxed, missing = (row.bird for row in scored.collect())
    assert (tuple(boxed.objects[0].box), boxed.objects[0].mask) == (BOX, None)
    assert found.objects[0].box_source != "request"
    assert ("box" in misboxed.error, "missing" in missing.error) == (True, True)


def test_both_executors_work_through_an_outage_with_one_model(spark, scripted):
    # No answer is given until two connections are waiting, which one executor's core cannot make.
    peers, both = set(), threading.Event()

    def meet(_request, context):
        peers.add(context.peer())
        if len(peers) == 2:
            both.set()
        assert both.wait(120)

    scored = symbio.spark.classify(numbers(spark, 600, 2), scripted.address, streams=2)
    scripted.steps += [meet] * 4 + [
        abort(StatusCode.UNAVAILABLE),
        refuse(StatusCode.UNAVAILABLE),
    ] * 4
    executor = functions.expr("java_method('java.lang.System', 'getProperty', 'user.dir')")
    rows = scored.select("id", "prediction.preview", executor).collect()
    assert [row[:2] for row in rows] == [(number, b"%d" % number) for number in range(600)]
    assert len({row[2] for row in rows}) == 2
    assert {request.model for request in scripted.requests[1:]} == {"m@7"}


@pytest.mark.parametrize(
    ("step", "timeout", "cause"),
    [
        (refuse(StatusCode.UNAVAILABLE), 3, "UnavailableError|DeadlineError"),
        (refuse(StatusCode.INTERNAL), 120, "ServerError"),
        (lambda request, _: echo(request, digest="second"), 120, "digest is second, not first"),
    ],
)
def test_what_is_not_the_photos_fault_fails_the_task(spark, scripted, step, timeout, cause):
    scored = symbio.spark.classify(numbers(spark, 3), scripted.address, timeout=timeout)
    scripted.default = step
    with pytest.raises(PythonException, match=cause):
        scored.collect()


def test_a_task_that_is_cut_short_leaves_the_workers_sound(spark, scripted):
    assert len(symbio.spark.classify(numbers(spark, 10**7), scripted.address).take(2)) == 2
    assert symbio.spark.classify(numbers(spark, 3, 5), scripted.address).count() == 3


def test_mistakes_are_named_on_the_driver(spark, server):
    photos = numbers(spark, 1)
    for options, error, cause in (
        ({"image_column": "image"}, ValueError, "among id, content"),
        ({"image_column": "id"}, TypeError, "bytes of image files"),
        ({"box_column": "id"}, TypeError, "must hold boxes"),
        ({"output_column": "ID"}, ValueError, "set output_column"),
        ({"boxes": BOX}, TypeError, "box_column"),
        ({"labels": "dodo"}, symbio.InvalidRequestError, "dodo"),
        ({"model": "dogs"}, symbio.ModelNotFoundError, "dogs"),
    ):
        with pytest.raises(error, match=cause):
            symbio.spark.classify(photos, server.address, **options)


def test_the_token_is_in_no_plan_or_log(spark, tmp_path, capsys):
    token = os.urandom(12).hex()
    (tmp_path / "tokens").write_text(token)
    photos = spark.createDataFrame([(saved(draw(0)),)], "content binary").coalesce(1)
    with servers.serve("--model", MODEL, "--token-file", tmp_path / "tokens") as server:
        scored = symbio.spark.classify(photos, server.address, token=token)
        assert scored.collect()[0].prediction.model == "birds-200"
    scored.explain(extended=True)
    texts = [capsys.readouterr().out, scored._jdf.queryExecution().analyzed().toJSON()]
    assert all("symbio_classify" in plan for plan in texts)
    logs = list(Path(os.environ["SPARK_HOME"], "work").rglob("stderr"))
    assert len(logs) >= 2
    for text in texts + [log.read_text() for log in logs]:
        assert token not in text
        assert ",".join(map(str, token.encode())) not in text.replace(" ", "")


def test_memory_does_not_grow_with_a_partition_of_large_photos(spark, scripted):
    def forget(request, _context):
        scripted.requests.clear()
        request.image = b""

    scripted.default = forget
    large = functions.expr("cast(repeat(lpad(id, 1000), 8000) as binary)")
    photos = spark.range(150, numPartitions=1).withColumn("content", large)
    scored = symbio.spark.classify(photos, scripted.address, streams=2)
    assert scored.where("prediction.error is null").count() == 150
    assert 100 < max(worker_peaks_megabytes()) < 700  # The photos are 1,200.


def worker_peaks_megabytes():
    """Of the Python workers below this process."""
    pids = [os.getpid()]
    for pid in pids:  # The list grows.
        with suppress(FileNotFoundError, ProcessLookupError):
            for thread in Path(f"/proc/{pid}/task").glob("*/children"):
                with suppress(FileNotFoundError, ProcessLookupError):
                    pids += thread.read_text().split()
            if b"pyspark.daemon" in Path(f"/proc/{pid}/cmdline").read_bytes():
                status = Path(f"/proc/{pid}/status").read_text()
                yield int(status.split("VmHWM:")[1].split()[0]) >> 10

"""A real Spark cluster on loopback, for the tests and the benchmark."""

import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pyspark
from pyspark import SparkContext
from pyspark.sql import SparkSession

EXECUTORS = 2
# These JVMs live briefly and share few cores, so the optimising compiler would not pay.
_JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
_SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.extraJavaOptions": _JAVA_OPTIONS,
    "spark.executor.extraJavaOptions": _JAVA_OPTIONS,
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": EXECUTORS,
    # The session starts only once every executor has.
    "spark.cores.max": EXECUTORS,
    "spark.scheduler.minRegisteredResourcesRatio": 1,
    "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
}


@contextmanager
def spark_session(settings=None):
    """A session with two executor processes, which import what this process can.

    The executors' logs are under $SPARK_HOME/work, which is temporary.
    """
    with tempfile.TemporaryDirectory() as home:
        for name in ("bin", "jars", "python"):
            Path(home, name).symlink_to(Path(pyspark.__file__).parent / name)
        environment = {
            "SPARK_HOME": home,
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_DIRS": home,
            "JAVA_HOME": f"{sys.prefix}/lib/jvm",
            "PYSPARK_PYTHON": sys.executable,
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        }
        folders = {"spark.sql.warehouse.dir": f"{home}/warehouse"}
        builder = SparkSession.builder.master(f"local-cluster[{EXECUTORS},1,1024]")
        with patch.dict(os.environ, environment):
            session = builder.config(map=_SETTINGS | folders | (settings or {})).getOrCreate()
            try:
                yield session
            finally:
                session.stop()
                _stop_driver()


def _stop_driver():
    """Spark would keep the JVM, and its deleted home, for the next session."""
    gateway = SparkContext._gateway
    SparkContext._gateway = SparkContext._jvm = None
    gateway.shutdown()
    gateway.proc.stdin.close()
    gateway.proc.wait()

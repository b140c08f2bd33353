"""Every interface gives the same answers to the same real photos."""

import shutil

from PIL import Image

from tests.support import servers
from tests.support.interfaces import SPARK_SETTINGS, Interfaces
from tests.support.spark import spark_session


def test_all_interfaces_agree(real_data, tmp_path):
    photos = servers.cub_test_split(real_data / "birds14")[::30]
    for number, (path, _, _) in enumerate(photos):
        shutil.copy(path, tmp_path / f"{number:02} {path.name}")
    first = Image.open(photos[0][0])
    for suffix in ("png", "bmp", "tif"):
        first.save(tmp_path / f"other form.{suffix}")
    first.resize((4000, 3000)).save(tmp_path / "très grand.jpg")

    with (
        servers.fleet(servers.ROOT / "models", "--http=127.0.0.1:0") as fleet,
        spark_session(SPARK_SETTINGS) as spark,
    ):
        interfaces = Interfaces(fleet, "birds-200", spark).by_name()
        answers = {name: score(tmp_path) for name, score in interfaces.items()}

    expected = answers["gRPC"]
    assert len(expected) == len(photos) + 4
    assert answers == dict.fromkeys(interfaces, expected)
    best = [objects[0][1][0][0] for objects in expected]
    assert sum(label == photo[2] for label, photo in zip(best, photos, strict=False)) > 5
    assert expected[-2] == expected[-3] == expected[-4]

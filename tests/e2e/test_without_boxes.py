"""Photos that come without boxes, in training and in requests; and what a request may add."""

import json
import shutil

import grpc
import pytest
from PIL import Image
from symbio.v1 import symbio_service_pb2 as api

from tests.e2e.commands import box_flag, evaluate, symbio, train
from tests.e2e.test_api import encoded, fault
from tests.support import servers
from tests.support.servers import request


def overlap(found, box):
    width = min(found.x + found.width, box[0] + box[2]) - max(found.x, box[0])
    height = min(found.y + found.height, box[1] + box[3]) - max(found.y, box[1])
    shared = max(width, 0) * max(height, 0)
    return shared / (found.width * found.height + box[2] * box[3] - shared)


def test_the_fleet_finds_what_the_command_finds(fleet, creatures, model):
    photos = servers.cub_test_split(creatures)
    firsts = [fleet.stub.Classify(request(path)).objects[0] for path, _, _ in photos]
    good = [
        first.box_source == api.BOX_SOURCE_FOUND and overlap(first.box, box) > 0.5
        for first, (_, box, _) in zip(firsts, photos, strict=True)
    ]
    assert sum(good) >= 0.8 * len(photos)
    common = ("classify", *(path for path, _, _ in photos), "--json")
    assert (
        symbio(*common, "--model", model).stdout
        == symbio(*common, "--server", fleet.address).stdout
    )


def test_a_blank_photo_is_classified_whole_and_says_so(fleet, model, tmp_path):
    Image.new("RGB", (300, 200), "skyblue").save(tmp_path / "blank.png")
    (found,) = fleet.stub.Classify(request(tmp_path / "blank.png")).objects
    assert found.box_source == api.BOX_SOURCE_WHOLE_FRAME
    assert (found.box.width, found.box.height, found.unknown) == (300, 200, True)
    text = symbio("classify", tmp_path / "blank.png", "--model", model).stdout
    assert "no object found" in text
    assert "unknown" in text


def test_an_excluded_species_is_unknown(fleet, photo, tmp_path):
    path, box, label = photo
    (other,) = {"species-001", "species-002"} - {label}
    (found,) = fleet.stub.Classify(request(path, box, labels=[other], top_k=9)).objects
    assert [(one.label, one.probability) for one in found.predictions] == [(other, 1)]
    assert found.unknown
    assert found.confidence < 0.5

    (tmp_path / "labels.csv").write_bytes(f'\ufeff"{label.upper()}",\r\n\r\n'.encode())
    flags = ("--labels", tmp_path / "labels.csv", "--min-confidence=0", "--json")
    result = symbio("classify", path, box_flag(box), "--server", fleet.address, *flags)
    (found,) = json.loads(result.stdout)["objects"]
    assert ([one["label"] for one in found["predictions"]], found["unknown"]) == ([label], False)

    code, details = fault(fleet, request(path, labels=["species 2"]))
    assert code == grpc.StatusCode.INVALID_ARGUMENT
    assert "the nearest are 'species-002'" in details


def test_a_part_goes_where_the_request_puts_it(fleet, photo):
    path, box, _ = photo
    large = encoded(Image.open(path).resize((1200, 960)))
    box = [3 * side for side in box]
    free = fleet.stub.Classify(request(large, box)).objects[0]
    for share in (0.3, 0.7):
        x, y = box[0] + share * box[2], box[1] + share * box[3]
        given = [{"box": 1, "part": 2, "x": x, "y": y}]
        first, second = fleet.stub.Classify(request(large, box, box, part_positions=given)).objects
        part = second.parts[2].box
        assert first == free
        centre = (part.x + part.width / 2, part.y + part.height / 2)
        assert centre == pytest.approx((x, y), abs=part.width / 8)

    for given, cause in [
        ([{"box": 1}], "has 1 boxes"),
        ([{"part": 4}], "has 4 parts"),
        ([{"x": float("nan")}], "not finite"),
        ([{}, {}], "two positions"),
    ]:
        assert cause in fault(fleet, request(path, photo[1], part_positions=given))[1]
    assert fleet.stub.Classify(request(path, photo[1], part_positions=[{"x": -1e308}])).objects


def test_a_folder_for_each_class_trains_a_finder(creatures, tmp_path):
    train(creatures / "images", tmp_path / "m", "--set=test_fraction=0.3")
    assert evaluate(creatures / "images", tmp_path / "m")["images"] == 16
    figures = evaluate(creatures, tmp_path / "m", "--no-boxes")
    assert figures["objects_found"] >= 0.7
    assert figures["mean_accuracy"] >= 0.8


def test_two_classes_of_five_photos_train(creatures, tmp_path):
    for species in (creatures / "images").iterdir():
        (tmp_path / "data" / species.name).mkdir(parents=True)
        for path in sorted(species.iterdir())[:5]:
            shutil.copy(path, tmp_path / "data" / species.name)
    assert "Trained on 8 objects" in train(tmp_path / "data", tmp_path / "m").stderr
    assert evaluate(tmp_path / "data", tmp_path / "m")["images"] == 2


def test_a_table_may_box_only_some_photos(creatures, tmp_path):
    rows = ["path;label;x;y;width;height"]
    for i, (path, box, label) in enumerate(servers.cub_test_split(creatures)):
        rows.append(";".join(map(str, [path, label, *(box if i % 3 == 0 else [""] * 4)])))
    (tmp_path / "photos.csv").write_text("\n".join(rows))
    result = train(tmp_path / "photos.csv", tmp_path / "m", "--set=test_fraction=0")
    assert "Trained on 20 objects" in result.stderr
    assert evaluate(creatures, tmp_path / "m", "--no-boxes")["objects_found"] >= 0.7

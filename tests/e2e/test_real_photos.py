"""Real photos, from the folder that SYMBIO_TEST_DATA names."""

import json
import shutil

import numpy as np
import pytest
from scipy.io import savemat

from tests.e2e.commands import box_flag, evaluate, files_of, symbio, train
from tests.support import servers


@pytest.fixture(scope="module")
def birds(real_data):
    return real_data / "birds14"


@pytest.fixture(scope="module")
def bird_model(birds, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "birds"
    symbio("train", birds, "--out", folder, "--threads=2")
    return folder


def test_the_paper_profile_holds_its_floor(birds, tmp_path):
    symbio("train", birds, "--out", tmp_path / "m", "--profile=paper")
    assert f"signature: {2 * 20992} numbers" in symbio("inspect", tmp_path / "m").stdout
    figures = evaluate(birds, tmp_path / "m")
    assert figures["images"] == 398
    assert figures["mean_accuracy"] >= 0.68


def test_the_default_profile_holds_its_floor(birds, bird_model):
    assert evaluate(birds, bird_model)["mean_accuracy"] >= 0.76


def test_one_seed_gives_the_same_files_at_one_and_two_threads(birds, bird_model, tmp_path):
    symbio("train", birds, "--out", tmp_path / "m", "--threads=1")
    assert files_of(tmp_path / "m" / "1") == files_of(bird_model / "1")


def test_the_fleet_and_the_command_agree_on_50_photos(birds, bird_model):
    with servers.fleet(bird_model.parent) as fleet:
        for path, box, _ in servers.cub_test_split(birds)[::7][:50]:
            common = ("classify", path, box_flag(box), "--json", "--top-k=14")
            local = symbio(*common, "--model", bird_model).stdout
            assert local == symbio(*common, "--server", fleet.address).stdout
            assert len(json.loads(local)["objects"][0]["predictions"]) == 14


def test_top_labels_agree_between_instruction_sets(birds, bird_model, monkeypatch):
    requests = [servers.request(path, box) for path, box, _ in servers.cub_test_split(birds)]

    def labels():
        with servers.serve("--model", bird_model) as server:
            answers = server.stub.ClassifyStream(iter(requests))
            return np.array([one.response.objects[0].predictions[0].label for one in answers])

    best = labels()
    monkeypatch.setenv("SYMBIO_MAX_ISA", "avx2")
    assert (labels() == best).mean() >= 0.99


def test_voc_objects_and_their_masks(real_data, tmp_path):
    symbio("train", real_data / "voc-mini", "--out", tmp_path / "m")
    figures = evaluate(real_data / "voc-mini", tmp_path / "m")
    assert figures["images"] == 210
    assert figures["mean_accuracy"] >= 0.4
    assert figures["mask_iou"] >= 0.6


@pytest.mark.parametrize("folder", [".", "lists"])
def test_dogs_follow_their_matlab_lists(real_data, tmp_path, folder):
    dogs = shutil.copytree(real_data / "dogs-sample", tmp_path / "dogs")
    names = sorted(str(path.relative_to(dogs / "Images")) for path in dogs.glob("Images/*/*"))
    (dogs / folder).mkdir(exist_ok=True)
    for split, listed in (("test", names[::4]), ("train", sorted(set(names) - set(names[::4])))):
        cells = np.array(listed, dtype=object).reshape(-1, 1)
        savemat(dogs / folder / f"{split}_list.mat", {"file_list": cells}, do_compression=True)
    assert "18 photos" in symbio("inspect", train(dogs, tmp_path / "m").stdout.strip()).stdout
    figures = evaluate(dogs, tmp_path / "m")
    assert (figures["images"], figures["images_trained_on"]) == (6, 0)

    (dogs / folder / "test_list.mat").write_text("junk")
    assert "test_list.mat" in train(dogs, tmp_path / "m", status=1).stderr

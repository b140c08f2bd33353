"""The Open Inference Protocol, through Triton's own clients."""

import base64
import json
import random

import numpy as np
import pytest
import tritonclient.grpc
from google.protobuf import json_format
from symbio.v1 import symbio_service_pb2 as api
from tritonclient.grpc import service_pb2, service_pb2_grpc
from tritonclient.utils import InferenceServerException

from tests.support import servers
from tests.support.kserve import Triton
from tests.support.web import call


@pytest.fixture(params=["grpc", "http"])
def triton(request, fleet):
    with Triton(fleet, request.param) as client:
        yield client


@pytest.fixture(scope="module")
def photos(creatures):
    return servers.cub_test_split(creatures)[::9]


def test_health_and_metadata(triton, photo):
    client = triton.client
    assert (client.is_server_live(), client.is_server_ready()) == (True, True)
    asked = [("creatures", ""), ("creatures", "1"), ("creatures", "2"), ("absent", "")]
    assert [client.is_model_ready(*one) for one in asked] == [True, True, False, False]
    as_json = {"as_json": True} if triton.module is tritonclient.grpc else {}
    assert client.get_server_metadata(**as_json)["extensions"] == ["binary_tensor_data"]
    metadata = client.get_model_metadata("creatures", **as_json)
    assert (metadata["name"], metadata["versions"]) == ("creatures", ["1"])
    result = triton.infer("creatures", image=[photo[0].read_bytes()])
    for output in metadata["outputs"]:
        shape = result.as_numpy(output["name"]).shape
        assert all(int(said) in (-1, it) for said, it in zip(output["shape"], shape, strict=True))
    with pytest.raises(InferenceServerException, match="no model 'absent'"):
        client.get_model_metadata("absent")


@pytest.mark.parametrize("dtype", [None, np.float32, np.float64, np.int32, np.int64])
def test_a_batch_gets_the_answers_of_classify(triton, fleet, photos, dtype):
    images = [path.read_bytes() for path, _, _ in photos]
    boxes = {"boxes": np.array([box for _, box, _ in photos]).astype(dtype)} if dtype else {}
    result = triton.infer("creatures", image=images, **boxes)
    expected = [
        fleet.stub.Classify(
            servers.request(image, *([boxes["boxes"][i].tolist()] if dtype else []))
        )
        for i, image in enumerate(images)
    ]
    whole = [json_format.Parse(one, api.ClassifyResponse()) for one in result.as_numpy("response")]
    assert whole == expected
    rows = [(i, found) for i, answer in enumerate(expected) for found in answer.objects]
    assert {name: result.as_numpy(name).tolist() for name in ("image_index", "unknown")} == {
        "image_index": [i for i, _ in rows],
        "unknown": [found.unknown for _, found in rows],
    }
    for row, (_, found) in enumerate(rows):
        assert list(result.as_numpy("label")[row]) == [p.label.encode() for p in found.predictions]
        assert list(result.as_numpy("probability")[row]) == [
            p.probability for p in found.predictions
        ]
        assert result.as_numpy("confidence")[row] == found.confidence
        box = found.box
        assert result.as_numpy("box")[row] == pytest.approx([box.x, box.y, box.width, box.height])


def test_options_and_chosen_outputs(triton, photo):
    path, box, label = photo
    result = triton.infer(
        "creatures",
        {"model_version": "1", "request_id": "mine", "parameters": {"min_confidence": 1.0}},
        outputs=["unknown", "label"],
        image=[path.read_bytes()],
        boxes=np.array([box, box]),
        labels=[label],
    )
    assert result.as_numpy("label").tolist() == [[label.encode()]] * 2
    assert result.as_numpy("unknown").tolist() == [True, True]
    assert result.as_numpy("probability") is None
    result = triton.infer("creatures", {"parameters": {"top_k": 1}}, image=[path.read_bytes()])
    assert result.as_numpy("label").shape[1] == 1


def test_faults_are_named(triton, photo):
    image = photo[0].read_bytes()
    for inputs, cause in (
        ({"image": [image, image[:-99]]}, "image 1: the image cannot be decoded"),
        ({"image": np.zeros((8, 8, 3), np.uint8)}, "must be BYTES, not 'UINT8'"),
        ({"picture": [image]}, "input 'picture': there is no such input"),
        ({"labels": ["a"]}, "'image' must hold"),
        ({"image": [image] * 2, "boxes": np.ones((3, 4))}, "one box each"),
        ({"image": [image], "boxes": np.ones((4, 2))}, "must end in 4"),
        ({"image": [b"x"] * 257}, "limit of 256"),
        ({"image": [image], "outputs": ["logits"]}, "no output 'logits'"),
    ):
        with pytest.raises(InferenceServerException, match=cause):
            triton.infer("creatures", **inputs)


def plain_request(photo):
    image = base64.b64encode(photo[0].read_bytes()).decode()
    return {
        "id": "mine",
        "parameters": {"top_k": 1, "content_type": "base64"},
        "inputs": [
            {"name": "image", "datatype": "BYTES", "shape": [1], "data": [image]},
            {"name": "boxes", "datatype": "FP32", "shape": [1, 4], "data": [list(photo[1])]},
        ],
    }


def test_plain_json_and_typed_contents(fleet, photo):
    (expected,) = fleet.stub.Classify(servers.request(*photo[:2], top_k=1)).objects
    answer = call(fleet, "/v2/models/creatures/infer", json.dumps(plain_request(photo))).json()
    data = {output["name"]: output["data"] for output in answer["outputs"]}
    assert (answer["id"], answer["model_version"]) == ("mine", "1")
    assert json.dumps(
        [data[name] for name in ("label", "probability", "unknown", "image_index")]
    ) == (json.dumps([[photo[2]], [expected.predictions[0].probability], [expected.unknown], [0]]))

    request = service_pb2.ModelInferRequest(
        model_name="creatures", outputs=[{"name": "confidence"}]
    )
    contents = {"bytes_contents": [photo[0].read_bytes()]}
    request.inputs.add(name="image", datatype="BYTES", shape=[1], contents=contents)
    request.inputs.add(
        name="boxes", datatype="FP64", shape=[4], contents={"fp64_contents": photo[1]}
    )
    response = service_pb2_grpc.GRPCInferenceServiceStub(fleet.channel).ModelInfer(request)
    assert np.frombuffer(response.raw_output_contents[0], np.float32) == [expected.confidence]


def test_spoilt_json_is_answered_or_refused(fleet, photo):
    dice = random.Random(0)
    awkward = [None, -1, 2**64, 1e300, 0.5, "", "x", [], [[[]]], {}, True]
    awkward += [{"binary_data_size": size} for size in (-1, 3, 2**63)]
    statuses = set()
    for _ in range(300):
        request = plain_request(photo) | {"outputs": [{"name": "box", "parameters": {}}]}
        owner = dice.choice([request, *request["inputs"], *request["outputs"]])
        owner[dice.choice([*owner, "parameters"])] = dice.choice(awkward)
        text = json.dumps(request).encode()
        length = {"Inference-Header-Content-Length": len(text)}
        reply = call(fleet, "/v2/models/creatures/infer", text + dice.choice([b"", b"abc"]), length)
        assert reply.status == 200 or isinstance(reply.json()["error"], str)
        statuses.add(reply.status)
    assert statuses == {200, 400}

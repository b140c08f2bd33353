"""The HTTP API answers as gRPC does, and openapi.yaml says how."""

import io
import json
import socket
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import quote

import grpc
import numpy as np
import pytest
import yaml
from google.protobuf import json_format
from openapi_schema_validator import OAS31Validator
from openapi_spec_validator import validate
from PIL import Image
from symbio.v1 import symbio_service_pb2 as api

from tests.support import servers
from tests.support.web import box_text, call, curl

JSON = {"Content-Type": "application/json"}
MIB = 1 << 20


@pytest.fixture(scope="module")
def spec(fleet):
    return yaml.safe_load(call(fleet, "/openapi.yaml").body)


@pytest.fixture(scope="module")
def strict(model):
    limits = ("--max-request-megabytes=1", "--max-megapixels=1", "--max-boxes=2")
    with servers.serve("--model", model, "--http=127.0.0.1:0", *limits) as server:
        yield server


def test_a_form_a_raw_body_and_json_get_the_answer_of_grpc(fleet, photo):
    path, box, label = photo
    request = servers.request(
        path,
        box,
        top_k=1,
        labels=[label],
        min_confidence=0.25,
        extras={"parts": True, "contributions": True},
        part_positions=[{"part": 1, "x": box[0] + 9, "y": box[1] + 9}],
    )
    expected = fleet.stub.Classify(request)
    fields = {
        "part": f"1,{box[0] + 9},{box[1] + 9}",
        "Box": box_text(box),
        "top-k": 1,
        "label": label,
        "min_confidence": 0.25,
        "extras": "parts, Contributions",
        "model": "",
    }
    url = f"http://{fleet.http}/v1/classify"
    query = "?" + "&".join(f"{name}={quote(str(value))}" for name, value in fields.items())
    form = [flag for name, value in fields.items() for flag in ("-F", f"{name}={value}")]
    for status, body in (
        curl(url, "-F", f"image=@{path}", *form),
        curl(url + query, "-F", f"image=@{path}"),
        curl(url + query, "--data-binary", f"@{path}"),
        curl(url + query, "--data-binary", f"@{path}", "-H", "Transfer-Encoding: chunked"),
    ):
        assert status == 200, body
        assert json_format.Parse(body, api.ClassifyResponse()) == expected
    for own_names, headers in ((True, JSON), (False, {})):
        text = json_format.MessageToJson(request, preserving_proto_field_name=own_names)
        assert call(fleet, "/v1/classify", text, headers).answer() == expected


def test_a_repeated_box_and_any_boundary_are_taken(fleet, photo):
    form = b'--Json\r\nContent-Disposition: form-data; name="image"\r\n\r\n%b\r\n--Json--\r\n'
    answer = call(
        fleet,
        "/v1/classify?box=1,1,60,60&box=5,5,70,70&box=1,1,60,60",
        form % photo[0].read_bytes(),
        {"Content-Type": "multipart/form-data; boundary=Json"},
    ).answer()
    assert [found.box.x for found in answer.objects] == [1, 5, 1]


def test_contributions_and_a_bias_sum_to_the_score(fleet, creatures):
    biases = {}
    for path, box, _ in servers.cub_test_split(creatures)[::4]:
        for labels in ([], fleet.stub.ListModels(api.ListModelsRequest()).models[0].labels[1:]):
            extras = {"parts": True, "contributions": True}
            request = servers.request(path, box, labels=labels, extras=extras)
            (found,) = fleet.stub.Classify(request).objects
            regions = [share.region for share in found.contributions]
            assert regions == ["foreground", *(part.name for part in found.parts)]
            best = found.predictions[0]
            bias = best.score - sum(share.score for share in found.contributions)
            assert biases.setdefault(best.label, bias) == pytest.approx(bias, abs=1e-5)
    assert len(biases) == 2


def test_the_preview_is_the_picture_as_displayed(fleet, photo):
    upright = Image.open(photo[0]).resize((2560, 1600))
    exif = Image.Exif()
    exif[0x0112] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(file := io.BytesIO(), "JPEG", exif=exif)
    answer = call(fleet, "/v1/classify?extras=preview", file.getvalue()).answer()
    assert (answer.image_width, answer.image_height) == upright.size
    preview = np.asarray(Image.open(io.BytesIO(answer.preview)), float)
    assert np.abs(preview - np.asarray(upright.resize((1280, 800)))).mean() < 3


@pytest.mark.parametrize(
    ("query", "status", "cause"),
    [
        ("box=1,2,3", 400, "box takes four numbers"),
        ("box=-9,-9,1,1", 400, "outside"),
        ("top_k=many", 400, "top_k takes a whole number"),
        ("min_confidence=2", 400, "must be in [0, 1]"),
        ("extras=masks", 400, "not 'masks'"),
        ("part=0,1,1", 400, "needs one box"),
        ("label=%3Cb%3E", 400, "no label '<b>'"),
        ("label=%FF", 400, "UTF-8"),
        ("%FF=1", 400, "there is no field"),
        ("topk=1", 400, "no field 'topk'"),
        ("model=absent", 404, "no model 'absent'"),
    ],
)
def test_a_wrong_field_is_named(fleet, photo, query, status, cause):
    found, message = call(fleet, f"/v1/classify?{query}", photo[0].read_bytes()).error()
    assert (found, cause in message) == (status, True), message


@pytest.mark.parametrize(
    ("body", "headers", "cause"),
    [
        (b"", {}, "there is no image"),
        (b"plain words", {}, "cannot be decoded"),
        (b'{"picture": ""}', JSON, "picture"),
        (b'{"image": "!"}', JSON, "not a ClassifyRequest"),
        (b"\x1f\x8b", {"Content-Encoding": "gzip"}, "compressed"),
        (b"--x\r\n", {"Content-Type": "multipart/form-data; boundary=x"}, "cut short"),
        (b"--y\r\n" * 99, {"Content-Type": "multipart/form-data; boundary=x"}, "its boundary"),
    ],
)
def test_a_wrong_body_is_named(fleet, body, headers, cause):
    status, message = call(fleet, "/v1/classify", body, headers).error()
    assert (status, cause in message) == (400, True), message


def test_a_wrong_form_path_or_method_is_named(fleet, photo):
    url = f"http://{fleet.http}/v1/classify"
    assert b"no field 'file'" in curl(url, "-F", f"file=@{photo[0]}")[1]
    assert b"several images" in curl(url, *("-F", f"image=@{photo[0]}") * 2)[1]
    assert call(fleet, "/v1/absent", b"body").status == 404
    assert call(fleet, "/" + "a" * 5000, b"body").status == 404
    for method in ("GET", "PUT"):
        refusal = call(fleet, "/v1/classify", b"body", method=method)
        assert (refusal.status, refusal.headers["Allow"]) == (405, "POST")


def test_an_upload_that_is_cut_short_gets_no_answer(fleet, photo):
    image = photo[0].read_bytes()
    head = f"POST /v1/classify HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(image) + 1}"
    with socket.create_connection(fleet.http.split(":"), timeout=60) as connection:
        connection.sendall(f"{head}\r\n\r\n".encode() + image)
        connection.shutdown(socket.SHUT_WR)
        assert b"predictions" not in connection.makefile("rb").read()


def test_the_limits_move_and_hold_for_both_protocols(strict, photo):
    assert call(strict, "/v1/models").json()["limits"] == {
        "image_bytes": MIB,
        "megapixels": 1,
        "boxes": 2,
    }
    image = photo[0].read_bytes()
    Image.new("L", (1001, 1000)).save(wide := io.BytesIO(), "PNG")
    for request, status, flag in (
        (servers.request(image.ljust(MIB + 1)), 413, "--max-request-megabytes"),
        (servers.request(image.ljust(5 * MIB)), 413, "--max-request-megabytes"),
        (servers.request(wide.getvalue()), 400, "--max-megapixels"),
        (servers.request(image, *[photo[1]] * 3), 400, "--max-boxes"),
    ):
        assert flag in strict.stub.Classify.future(request).details()
        found, message = call(
            strict, "/v1/classify", json_format.MessageToJson(request), JSON
        ).error()
        assert (found, flag in message) == (status, True)
    assert call(strict, "/v1/classify", iter([image] + [bytes(MIB)] * 5)).status == 413
    form = {"Content-Type": "multipart/form-data; boundary=x"}
    assert call(strict, "/v1/classify", iter([bytes(MIB)] * 5), form).status == 413
    full = servers.request(image.ljust(MIB), photo[1], photo[1])
    answer = call(strict, "/v1/classify", json_format.MessageToJson(full), JSON).answer()
    assert answer == strict.stub.Classify(full)


def test_a_body_that_announces_too_much_is_refused_unread(fleet):
    with closing(HTTPConnection(fleet.http, timeout=60)) as connection:
        connection.request("POST", "/v1/classify", headers={"Content-Length": 100 * MIB})
        assert connection.getresponse().status == 413


def test_millions_of_boxes_are_refused_unparsed(fleet):
    message = b"\x12\x00" * 2_000_000
    refusal = fleet.channel.unary_unary("/symbio.v1.SymbioService/Classify").future(message)
    assert refusal.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert "1000000 values" in refusal.details()
    (reply,) = fleet.channel.stream_stream("/symbio.v1.SymbioService/ClassifyStream")(
        iter([message])
    )
    assert "1000000 values" in api.ClassifyStreamResponse.FromString(reply).error.message
    text = json.dumps({"boxes": [{}] * 600_000})
    assert "1000000 values" in call(fleet, "/v1/classify", text, JSON).error()[1]


def test_a_long_name_is_cut_between_characters(fleet, photo):
    (reply,) = fleet.stub.ClassifyStream(iter([servers.request(photo[0], model="é" * 150)]))
    assert "é..." in reply.error.message


def test_the_specification_is_valid_and_has_the_fields_of_the_proto(spec):
    validate(spec)
    schemas = spec["components"]["schemas"]
    messages = [api.ClassifyRequest, api.ClassifyResponse, api.ListModelsResponse]
    left = [message.DESCRIPTOR for message in messages]
    for message in left:
        assert list(schemas[message.name]["properties"]) == [field.name for field in message.fields]
        inner = (field.message_type for field in message.fields if field.message_type)
        left += [one for one in inner if not one.GetOptions().map_entry]
    assert schemas["Object"]["properties"]["box_source"]["enum"] == api.BoxSource.keys()


def test_answers_meet_the_specification(spec, fleet, photo):
    everything = ",".join(field.name for field in api.Extras.DESCRIPTOR.fields)
    for name, reply in {
        "ClassifyResponse": call(fleet, f"/v1/classify?extras={everything}", photo[0].read_bytes()),
        "ListModelsResponse": call(fleet, "/v1/models"),
        "Failure": call(fleet, "/v1/classify", b""),
    }.items():
        assert (reply.status == 200) == (name != "Failure")
        schema = {"$ref": f"#/components/schemas/{name}", "components": spec["components"]}
        OAS31Validator(schema).validate(reply.json())
